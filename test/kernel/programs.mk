$(eval $(call program,kernel_test,$(wildcard test/kernel/*.cpp),$(GTEST)))
