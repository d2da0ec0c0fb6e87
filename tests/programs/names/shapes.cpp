// shapes.cpp - spends its time in a method that is inlined into its caller.
#include <ctime>

namespace geometry
{
volatile double total;

struct Circle {
    __attribute__((always_inline)) static inline void sweep()
    {
        for (int i = 0; i < 100000; i++)
            total = total + i;
    }
};

template <typename Shape> __attribute__((noinline)) void measure()
{
    while (std::clock() < CLOCKS_PER_SEC / 5)
        Shape::sweep();
}
} // namespace geometry

int main()
{
    geometry::measure<geometry::Circle>();
    return geometry::total > 0 ? 0 : 1;
}
