caravan_test(broker caravan_store)
