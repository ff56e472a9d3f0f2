def drift(d):
    return []
