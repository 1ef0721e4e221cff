! A toy atmosphere: heat and moisture on a grid of columns, with transport, radiation and rain.
! It has the faults that real models have, so that there is something to find.
module grid
    implicit none
    integer, parameter :: dp = kind(1.0d0)
    integer, parameter :: columns = 2000, levels = 40
    real(dp) :: temperature(columns, levels), moisture(columns, levels), wind(columns, levels)
contains
    subroutine initialise()
        integer :: i, k
        do k = 1, levels
            do i = 1, columns
                temperature(i, k) = 295 - 1.6_dp*k + 8*sin(0.01_dp*i)
                moisture(i, k) = 0.012_dp*exp(-0.1_dp*k)*(1.2_dp + cos(0.03_dp*i))
                wind(i, k) = 0.1_dp + 0.005_dp*k
            end do
        end do
    end subroutine
end module

module dynamics
    use grid
    implicit none
contains
    subroutine advect(field)
        real(dp), intent(inout) :: field(columns, levels)
        real(dp) :: upwind(columns)
        integer :: k
        do k = 1, levels
            upwind = cshift(field(:, k), -1)
            field(:, k) = field(:, k) - wind(:, k)*(field(:, k) - upwind)
        end do
    end subroutine

    subroutine diffuse(field)
        real(dp), intent(inout) :: field(columns, levels)
        integer :: i, k
        do k = 2, levels - 1
            do i = 1, columns
                field(i, k) = field(i, k) + 0.01_dp*(field(i, k - 1) - 2*field(i, k) + field(i, k + 1))
            end do
        end do
    end subroutine
end module

module physics
    use grid
    implicit none
contains
    subroutine radiate()
        real(dp) :: emissivity
        integer :: i, k
        do k = 1, levels
            do i = 1, columns
                emissivity = 0.6_dp + 40*moisture(i, k)**1.5_dp
                temperature(i, k) = temperature(i, k) + 0.02_dp - 5.0e-12_dp*emissivity*temperature(i, k)**4
            end do
        end do
    end subroutine

    subroutine rain(total)
        real(dp), intent(inout) :: total
        real(dp) :: excess
        integer :: i, k
        do k = 1, levels/4
            do i = 1, columns
                excess = max(0.0_dp, moisture(i, k) - 0.01_dp*(temperature(i, k)/288)**17.3_dp)
                moisture(i, k) = moisture(i, k) - 0.1_dp*excess
                temperature(i, k) = temperature(i, k) + 250*excess
                total = total + 0.1_dp*excess
            end do
        end do
    end subroutine
end module

program model
    use dynamics
    use physics
    implicit none
    integer, parameter :: steps = 800
    real(dp) :: rainfall = 0
    integer :: step

    call initialise()
    do step = 1, steps
        call advect(temperature)
        call advect(moisture)
        call diffuse(temperature)
        call diffuse(moisture)
        call radiate()
        call rain(rainfall)
    end do
    print '(a, f8.3, a, f10.4)', 'mean temperature', sum(temperature)/size(temperature), &
        '   rainfall', rainfall
end program
