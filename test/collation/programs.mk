$(eval $(call program,collation_test,$(wildcard test/collation/*_test.cpp),$(GTEST) $(ICU)))
$(eval $(call program,collation_fields,test/collation/print_fields.cpp,$(ICU)))
