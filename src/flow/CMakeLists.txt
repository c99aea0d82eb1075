caravan_layer(flow caravan_io)
