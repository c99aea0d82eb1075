caravan_layer(clients caravan_flow)
