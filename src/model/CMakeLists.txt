caravan_layer(model caravan_base)
