/* It is named like SWIG's wrappers, but is the user's. */
static double _wrap_angle(double angle)
{
    while (angle > 6.28)
        angle -= 6.28;
    return angle;
}

double half(double angle)
{
    return _wrap_angle(angle) / 2;
}
