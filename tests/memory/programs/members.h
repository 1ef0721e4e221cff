// Classes whose constructors allocate more than their initializer lists name, or in another order.
#pragma once

#include <vector>

using Array = std::vector<char>;
constexpr long MIB = 1 << 20;

// NOLINTBEGIN(misc-non-private-member-variables-in-classes)
struct Ready {
    Ready() : inner(7 * MIB)
    {
    }
    Array inner;
};

struct Defaults {
    explicit Defaults(long size);
    Array unlisted = Array(2 * MIB);
    Array listed;
    long count;
};

struct Reordered {
    explicit Reordered(long size);
    Array first, second;
};

struct Holder {
    explicit Holder(long size);
    Ready ready;
    Array own;
};
// NOLINTEND(misc-non-private-member-variables-in-classes)
