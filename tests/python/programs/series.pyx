def squares(int count):
    return [number * 0.5 for number in range(count)]
