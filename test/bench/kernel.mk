$(eval $(call program,kernel_bench,test/bench/kernel_bench.cpp,$(ICU)))
$(eval $(call program,kinds_bench,test/bench/kinds_bench.cpp))
