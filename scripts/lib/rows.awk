# Reads psql's transcript of a test, and numbers its lines so that sorting them sorts the rows of
# each table and moves nothing else. It leaves out plans, and the rules and headers of tables, whose
# width depends on the rows. For a statement that matches `depends_on_ties`, it only counts the rows.

function emit(number, line) { printf "%07d %s\n", number, line }

table && /^(\([0-9]+ rows?\))?$/ {
  table = 0
  if (is_plan) next
}

table {
  if (!is_plan) emit(table, only_count ? "row" : $0)
  next
}

/^-+(\+-+)*$/ && previous ~ /^ / {
  table = ++count
  is_plan = previous ~ /QUERY PLAN/ || statement ~ /explain/
  only_count = depends_on_ties != "" && statement ~ depends_on_ties
  previous = text = ""
  next
}

{
  if (previous != "") emit(++count, previous)
  previous = $0
  if (!/^--/) text = text " " tolower($0)
  if (/;( *--.*)?$/) {
    statement = text
    text = ""
  }
}

END { emit(++count, previous) }
