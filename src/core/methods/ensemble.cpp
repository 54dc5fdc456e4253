#include "core/methods/ensemble.h"

#include <algorithm>
#include <typeinfo>

namespace tlnp {
namespace {

bool can_merge(const std::vector<ViewedModel>& models, const Member& a, const Member& b) {
  const Model& first = *models[a.model].model;
  const Model& second = *models[b.model].model;
  const std::optional<size_t> shared = first.linear_from();
  return shared && typeid(first) == typeid(second) &&
         models[a.model].view == models[b.model].view &&
         a.parameters.size() == b.parameters.size() &&
         std::equal(a.parameters.data(), a.parameters.data() + *shared, b.parameters.data());
}

}  // namespace

void Ensemble::add(const std::vector<ViewedModel>& models, Member member) {
  for (Member& kept : members) {
    if (!can_merge(models, kept, member)) continue;
    kept.weight += member.weight;
    const auto share = static_cast<float>(member.weight / kept.weight);
    const size_t first = models[kept.model].model->linear_from().value_or(0);
    for (size_t i = first; i < kept.parameters.size(); ++i) {
      kept.parameters[i] += share * (member.parameters[i] - kept.parameters[i]);
    }
    return;
  }
  members.push_back(std::move(member));
}

}  // namespace tlnp
