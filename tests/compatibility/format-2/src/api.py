def list_orders():
    pass
