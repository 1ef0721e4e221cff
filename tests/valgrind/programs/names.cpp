namespace physics
{
volatile int sink;

template <typename Number> Number twice(Number number)
{
    return number + number;
}

void step(int count)
{
    sink = twice(count);
}
} // namespace physics

int main()
{
    physics::step(2);
}
