! Marks the phases of a Fortran program for the profiler sonde. Compile this file with your sources.
! There is no library to link, and without sonde it does nothing.
!
!     use sonde
!     call sonde_phase("time loop")
!
! All threads of the process are then in that phase, until the next begins.
module sonde
  use, intrinsic :: iso_c_binding, only: c_char, c_int, c_long
  implicit none
  private
  public :: sonde_phase

  interface
    ! Advice about a file that cannot exist. sonde answers it, and the kernel would refuse it.
    integer(c_int) function send(file, name, length, advice) bind(c, name="posix_fadvise")
      import :: c_char, c_int, c_long
      integer(c_int), value :: file, advice
      character(kind=c_char), intent(in) :: name(*)
      integer(c_long), value :: length
    end function send
  end interface

  logical, save :: is_heard = .true.

contains

  subroutine sonde_phase(name)
    character(len=*), intent(in) :: name
    if (.not. is_heard) return
    if (send(-1936682596_c_int, name, len(name, c_long), 0_c_int) /= 0) is_heard = .false.
  end subroutine sonde_phase

end module sonde
