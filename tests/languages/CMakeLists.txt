caravan_test(languages caravan_dsl)
