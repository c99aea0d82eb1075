caravan_test(engine caravan_dsl)
