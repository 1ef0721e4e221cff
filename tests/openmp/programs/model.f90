! Two regions in one procedure of a module, and a lock.
module physics
  use omp_lib
  implicit none
contains
  subroutine step(field, total)
    real(8), intent(inout) :: field(:), total
    integer(omp_lock_kind) :: lock
    integer :: i
    call omp_init_lock(lock)
    !$omp parallel do num_threads(2) ! first
    do i = 1, size(field)
      field(i) = cos(field(i)) + sin(field(i))
    end do
    !$omp parallel num_threads(2) ! second
    call omp_set_lock(lock)
    total = total + 1
    call omp_unset_lock(lock)
    !$omp end parallel
  end subroutine
end module

program model
  use physics
  implicit none
  real(8) :: field(200000) = 1, total = 0
  integer :: round
  do round = 1, 40
    call step(field, total)
  end do
  print '(i0)', nint(total)
end program
