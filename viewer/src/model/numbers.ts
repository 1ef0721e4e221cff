export function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(value, most));
}

export function sum(values: ArrayLike<number>): number {
  let total = 0;
  for (let index = 0; index < values.length; index++) total += values[index];
  return total;
}

/** Unlike Math.max, takes any number of values. Zero for none. */
export function largest(values: ArrayLike<number>): number {
  let most = 0;
  for (let index = 0; index < values.length; index++)
    if (values[index] > most) most = values[index];
  return most;
}

export function indices(count: number): number[] {
  return Array.from({ length: count }, (_, index) => index);
}

/** The value under `key`, which `create` makes the first time. */
export function intern<Key, Value>(
  map: { get(key: Key): Value | undefined; set(key: Key, value: Value): unknown },
  key: Key,
  create: () => Value,
): Value {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = create()));
  return value;
}
