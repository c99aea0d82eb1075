caravan_test(broker caravan_broker)
