def add(a: int, b: int) -> int:
    raise NotImplementedError
