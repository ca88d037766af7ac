// Sets up the call of the key function, with the checks that the executor makes for any call.
#include "sort/key_source.h"

extern "C" {
#include <catalog/objectaccess.h>
#include <catalog/pg_proc.h>
#include <utils/acl.h>
#include <utils/lsyscache.h>
}

#include "pg/compat.h"

namespace schottky::sort {
namespace {

void require_execute_privilege(Oid function) {
  const AclResult result = pg::check_execute_privilege(function);
  if (result != ACLCHECK_OK) aclcheck_error(result, OBJECT_FUNCTION, get_func_name(function));
  InvokeFunctionExecuteHook(function);
}

}  // namespace

KeySource::KeySource(Expr* key, const Options& options) : column_(options.key_column) {
  if (options.arguments == NIL) return;
  const FuncExpr* expression = castNode(FuncExpr, key);
  require_execute_privilege(expression->funcid);
  auto* function = pg::make<FmgrInfo>();
  fmgr_info(expression->funcid, function);
  fmgr_info_set_expr(pg::node(expression), function);

  const int count = list_length(expression->args);
  call_ = static_cast<FunctionCallInfo>(palloc0(SizeForFunctionCallInfo(count)));
  InitFunctionCallInfoData(*call_, function, count, expression->inputcollid, nullptr, nullptr);
  bindings_ = pg::make_array<Binding>(count);
  size_t bound = 0;
  for (int i = 0; i < count; ++i) {
    const int column = list_nth_int(options.arguments, i);
    if (column == Options::kConstant) {
      const Const* constant = list_nth_node(Const, expression->args, i);
      call_->args[i] = {constant->constvalue, constant->constisnull};
    } else {
      bindings_[bound++] = {&call_->args[i], column};
    }
  }
  bindings_ = bindings_.first(bound);
}

}  // namespace schottky::sort
