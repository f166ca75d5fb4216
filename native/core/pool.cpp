// The threads behind parallelFor and runAtLowPriority. They start when first needed, and end after a time without work.
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "core/threads.h"

namespace pinna {
namespace {

using Clock = std::chrono::steady_clock;
/// Waking a thread takes about as long as this, so an idle thread spins for this long before it sleeps.
constexpr std::chrono::microseconds kSpinTime{100};
constexpr std::chrono::seconds kIdleLife{2};
constexpr int kNiceness = 10;

template <class Condition>
void spinUntil(Condition condition) {
  for (const auto end = Clock::now() + kSpinTime; !condition() && Clock::now() < end;) std::this_thread::yield();
}

/// One call's tasks. It lives on the caller's stack.
struct Batch {
  const std::function<void(int)>& task;
  int count;
  int vacancies;  // for threads of the pool
  std::atomic<int> next{0}, working{0};
  std::atomic<bool> failed{false};
  std::exception_ptr failure = nullptr;
  Batch* below = nullptr;

  void drain() {
    const FlushDenormals flush;
    for (int i = next++; i < count; i = next++) {
      try {
        task(i);
      } catch (...) {
        if (!failed.exchange(true)) failure = std::current_exception();
      }
    }
  }
};

class Pool {
 public:
  /// Returns when every task is done. This thread takes part if it `helps`.
  void run(Batch& batch, bool helps) {
    offer(batch);
    if (helps) {
      batch.drain();
      spinUntil([&] { return batch.working == 0; });
    }
    std::unique_lock lock(mutex_);
    finished_.wait(lock, [&] { return batch.next >= batch.count && batch.working == 0; });
    vacancies_ -= batch.vacancies;
    Batch** link = &top_;
    while (*link != &batch) link = &(*link)->below;
    *link = batch.below;
    if (batch.failure) std::rethrow_exception(batch.failure);
  }

 private:
  void offer(Batch& batch) {
    const std::lock_guard lock(mutex_);
    // A thread inherits the priority of the one that starts it.
    for (; idle_ < vacancies_ + batch.vacancies; idle_++) std::thread(&Pool::serve, this, !inPool).detach();
    batch.below = top_;
    top_ = &batch;
    vacancies_ += batch.vacancies;
    for (int i = 0; i < batch.vacancies; i++) offered_.notify_one();
  }

  void serve(bool lowersPriority) {
    inPool = true;
    [[maybe_unused]] const int niceness = nice(lowersPriority ? kNiceness : 0);
    std::unique_lock lock(mutex_);
    while (offered_.wait_for(lock, kIdleLife, [&] { return vacancies_ > 0; })) {
      Batch* batch = top_;
      while (batch->vacancies == 0) batch = batch->below;
      batch->vacancies--, vacancies_--, idle_--, batch->working++;
      lock.unlock();
      batch->drain();
      lock.lock();
      batch->working--, idle_++;
      finished_.notify_all();
      lock.unlock();
      spinUntil([&] { return vacancies_ > 0; });
      lock.lock();
    }
    idle_--;
  }

  static inline thread_local bool inPool = false;
  std::mutex mutex_;
  std::condition_variable offered_, finished_;
  Batch* top_ = nullptr;
  std::atomic<int> vacancies_{0};  // of all batches
  int idle_ = 0;
};

/// It is never destroyed, because its threads may still wait in it when the process exits.
Pool& pool() {
  static Pool* const only = new Pool;
  return *only;
}

}  // namespace

void parallelFor(int threads, int count, const std::function<void(int)>& task) {
  Batch batch{task, count, std::min(threads, count) - 1};
  if (batch.vacancies > 0) return pool().run(batch, true);
  batch.drain();
  if (batch.failure) std::rethrow_exception(batch.failure);
}

void runAtLowPriority(const std::function<void()>& task) {
  const std::function<void(int)> only = [&](int) { task(); };
  Batch batch{only, 1, 1};
  pool().run(batch, false);
}

}  // namespace pinna
