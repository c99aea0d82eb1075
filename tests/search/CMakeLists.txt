caravan_test(search caravan_clients)
