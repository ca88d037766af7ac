# make_library in lib.sh builds it first.
LIBSCHOTTKY = -Lbuild/library -l:libschottky.so.1 -Wl,-rpath,$(CURDIR)/build/library

$(eval $(call program,library_test,$(wildcard test/library/*_test.cpp),$(LIBSCHOTTKY) $(GTEST)))
$(eval $(call program,library_calls,test/library/calls.cpp,$(LIBSCHOTTKY)))
$(eval $(call program,library_bench,test/bench/library.cpp,$(LIBSCHOTTKY)))
