$(eval $(call program,collation_bench,test/bench/collation.cpp,$(ICU)))
