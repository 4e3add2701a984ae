PEERS = {}
JavaClient = None
