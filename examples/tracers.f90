! Particles in a flow. The program keeps more than it needs, and writes its tracks in small pieces.
module particles
    implicit none
    integer, parameter :: dp = kind(1.0d0), count = 250000, steps = 40
    type snapshot
        real(dp), allocatable :: saved(:)
    end type
    type(snapshot) :: history(steps)
    real(dp), allocatable :: position(:), flow(:)
contains
    subroutine set_up()
        allocate (position(count))
        allocate (flow(20*count))
        call random_number(position)
        flow = 0.01_dp
    end subroutine

    subroutine drift(step)
        integer, intent(in) :: step
        position = position + flow(1::20)*(1 - position)
        allocate (history(step)%saved(count))
        history(step)%saved = position
    end subroutine

    subroutine write_tracks(unit)
        integer, intent(in) :: unit
        integer :: i
        do i = 1, count, 100
            write (unit) position(i)
            flush (unit)
        end do
    end subroutine

    subroutine write_restart()
        integer :: unit
        open (newunit=unit, file='restart.bin', access='stream', status='replace')
        write (unit) position
        close (unit)
    end subroutine
end module

program tracers
    use particles
    implicit none
    integer :: step, tracks

    call set_up()
    open (newunit=tracks, file='tracks.bin', access='stream', status='replace')
    do step = 1, steps
        call drift(step)
        call write_tracks(tracks)
    end do
    call write_restart()
    print '(a, f8.4)', 'mean position', sum(history(steps)%saved)/count
end program
