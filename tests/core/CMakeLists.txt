caravan_test(core caravan_flow)
