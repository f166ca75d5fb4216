#pragma once

#include <vector>

#include "core/workspace.h"

namespace pinna {

/// Arrays of different lengths, as views.
using Examples = std::vector<ConstFloats>;

/// A copy of examples, charged to the budget, for a job that outlives its caller's arrays.
class OwnedExamples {
 public:
  OwnedExamples(const char* job, const Examples& examples) {
    std::vector<Floats> copies(examples.size());
    memory_ = Workspace(job, [&](Plan& plan) {
      for (size_t i = 0; i < examples.size(); i++) copies[i] = plan.take(examples[i].size);
    });
    for (size_t i = 0; i < examples.size(); i++) copy(examples[i], copies[i].data);
    views_.assign(copies.begin(), copies.end());
  }

  const Examples& views() const { return views_; }

 private:
  Examples views_;
  Workspace memory_;
};

}  // namespace pinna
