#include "export/follow/step.h"

#include <algorithm>

namespace schottky::exporter {

std::string make_locator(std::uint64_t hash, std::string_view key) {
  return big_endian(hash).append(key);
}

Step plan_step(Changes changes, LiveExport& store, std::size_t max_key_size, Contents& contents) {
  Step step;
  std::vector<std::string_view> identities;
  for (const auto& [identity, row] : changes) identities.emplace_back(identity);

  // All old rows go first, since one may leave its key to another.
  const Found locators = store.locate(identities);
  for (std::size_t i = 0; i < locators.size(); ++i) {
    const std::optional<std::string>& found = locators[i];
    if (!found) continue;
    WireReader locator(*found);
    contents.sum -= locator.number<std::uint64_t>();
    step.rows.emplace(locator.rest(), std::nullopt);
    step.locators.emplace_hint(step.locators.end(), identities[i], std::nullopt);
    --step.growth;
  }

  RowHash row_hash;
  std::vector<std::string_view> new_keys;
  for (auto& [identity, row] : changes) {
    if (!row) continue;
    if (row->key.size() > max_key_size) throw NeedsExport("a key is too long");
    const std::uint64_t hash = row_hash({row->key, row->value});
    contents.sum += hash;
    step.locators[identity] = make_locator(hash, row->key);
    const auto [edit, is_new] = step.rows.try_emplace(std::move(row->key));
    if (edit->second) throw NeedsExport("two rows have one key");
    if (is_new) new_keys.emplace_back(edit->first);
    edit->second = std::move(row->value);
    ++step.growth;
  }
  std::ranges::sort(new_keys);
  if (store.has_any(new_keys)) throw NeedsExport("a row's new key is in use");
  contents.rows += step.growth;
  return step;
}

}  // namespace schottky::exporter
