#include "premises/records.h"

extern "C" {
#include <access/xact.h>
}

#include "premises/ledger.h"

namespace schottky::premises::records {
namespace {

using ledger::Row;

constexpr std::string_view kUsed = "used ";
constexpr std::string_view kStale = "stale ";
constexpr const char* kRepaired = "repaired";

const char* with_lead(std::string_view lead, const char* subject) {
  return psprintf("%s%s", lead.data(), subject);
}

const char* subject_of_use(const Premise& premise) {
  return premise.is_type() ? with_lead(kUsed, premise.subject()) : premise.subject();
}

List* rows_of(const Premise& premise) {
  List* rows = ledger::rows(premise.subject());
  return premise.is_type() ? list_concat(rows, ledger::rows(subject_of_use(premise))) : rows;
}

void remove_any(const char* subject) {
  if (ledger::rows(subject) != NIL) ledger::remove(subject);
}

}  // namespace

Verdict compare(const Premise& premise, const State& state) {
  Verdict verdict = Verdict::kMissing;
  for (const Row* row : pg::each<Row>(rows_of(premise))) {
    if (!state.continues(row->state)) return Verdict::kStale;
    if (std::strcmp(row->state, state.text()) == 0) verdict = Verdict::kPresent;
  }
  return verdict;
}

bool is_stale(const Premise& premise) {
  return exist(premise) && compare(premise, premise.state()) == Verdict::kStale;
}

void add_use(const Premise& premise, const State& state) {
  ledger::add(subject_of_use(premise), state.text());
}

void add_dependent(const Premise& premise) {
  premise.hold();
  if (ledger::rows(premise.subject()) == NIL) {
    ledger::add(premise.subject(), premise.state().text());
  }
}

bool exist(const Premise& premise) { return rows_of(premise) != NIL; }

bool are_unaccounted(const Premise& premise) {
  return ledger::rows(subject_of_use(premise)) != NIL && ledger::rows(premise.subject()) == NIL;
}

void forget(const Premise& premise) { forget_subject(premise.subject()); }

void forget_uses(const Premise& premise) { remove_any(subject_of_use(premise)); }

void move_to_present_state(const Premise& premise) {
  for (const char* subject : {premise.subject(), subject_of_use(premise)}) {
    if (ledger::rows(subject) == NIL) continue;
    ledger::remove(subject);
    ledger::add(subject, premise.state().text());
  }
}

List* subjects() {
  List* found = NIL;
  for (const Row* row : pg::each<Row>(ledger::rows(nullptr))) {
    std::string_view subject = row->subject;
    for (const std::string_view lead : {kUsed, kStale}) {
      if (subject.starts_with(lead)) subject.remove_prefix(lead.size());
    }
    bool skip = subject == kRepaired;
    for (const char* earlier : pg::each<char>(found)) skip = skip || subject == earlier;
    if (!skip) found = lappend(found, const_cast<char*>(subject.data()));
  }
  return found;
}

void forget_subject(const char* subject) {
  remove_any(subject);
  remove_any(with_lead(kUsed, subject));
  remove_any(with_lead(kStale, subject));
}

void add_stale_relations(const Premise& premise, const List* relations) {
  // Each change makes the next reading of the ledger start afresh, so it is read only once.
  List* all = list_concat(stale_relations(premise), relations);
  list_sort(all, list_oid_cmp);
  list_deduplicate_oid(all);
  const char* subject = with_lead(kStale, premise.subject());
  remove_any(subject);
  for (const Oid relation : pg::oids(all)) ledger::add(subject, psprintf("%u", relation));
}

List* stale_relations(const Premise& premise) {
  List* relations = NIL;
  for (const Row* row : pg::each<Row>(ledger::rows(with_lead(kStale, premise.subject())))) {
    relations = lappend_oid(relations, atooid(row->state));
  }
  return relations;
}

void remove_stale_relation(const Premise& premise, Oid relation) {
  ledger::remove(with_lead(kStale, premise.subject()), psprintf("%u", relation));
}

void note_repair() {
  if (TransactionIdIsCurrentTransactionId(last_repair())) return;
  remove_any(kRepaired);
  ledger::add(kRepaired, "");
}

TransactionId last_repair() {
  const List* rows = ledger::rows(kRepaired);
  return rows == NIL ? InvalidTransactionId : static_cast<Row*>(llast(rows))->written_by;
}

}  // namespace schottky::premises::records
