#include "job.h"

#include "core/threads.h"

namespace pinna::binding {
namespace {

class Job : public Napi::AsyncWorker {
 public:
  Job(Napi::Env env, std::function<Finish()> work) : AsyncWorker(env), deferred_(env), work_(std::move(work)) {}

  Napi::Promise promise() const { return deferred_.Promise(); }

  // The work moves to another thread because a priority, once lowered, cannot be raised again,
  // and libuv's threads also read audio.
  void Execute() override {
    try {
      runAtLowPriority([this] { finish_ = work_(); });
    } catch (...) {
      failure_ = std::current_exception();
    }
  }

  void OnOK() override {
    try {
      if (failure_) std::rethrow_exception(failure_);
      const Napi::Value result = finish_(Env());
      release();
      deferred_.Resolve(result);
    } catch (...) {
      release();
      deferred_.Reject(toJsError(Env(), std::current_exception()).Value());
    }
  }

 private:
  void release() {
    work_ = nullptr;
    finish_ = nullptr;
  }

  Napi::Promise::Deferred deferred_;
  std::function<Finish()> work_;
  Finish finish_;
  std::exception_ptr failure_;
};

}  // namespace

Napi::Value startJob(Napi::Env env, std::function<Finish()> work) {
  auto* job = new Job(env, std::move(work));  // deletes itself when done
  job->Queue();
  return job->promise();
}

}  // namespace pinna::binding
