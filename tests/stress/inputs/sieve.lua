local primes = coroutine.wrap(function()
  local composite = {}
  for n = 2, 2000000 do
    if not composite[n] then
      coroutine.yield(n)
      for multiple = n * n, 2000000, n do composite[multiple] = true end
    end
  end
end)
local count = 0
for _ in primes do count = count + 1 end
print(count, pcall(error, "caught"))
