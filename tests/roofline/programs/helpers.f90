! One line allocates several arrays. Array number k is read k times.
module helpers
   implicit none
   private
   public :: fixed, field, get, sweep, length
   integer, parameter :: length = 16384
   real(8) :: fixed(length)
   real(8), volatile :: total

   type field
      real(8), allocatable :: values(:)
   contains
      procedure :: init
   end type
contains
   subroutine get(array)
      real(8), allocatable :: array(:)
      allocate (array(length))
   end subroutine

   subroutine init(self)
      class(field) :: self
      call get(self%values)
   end subroutine

   subroutine sweep(values, times)
      real(8) :: values(length)
      integer :: times, time
      values = 1
      do time = 1, 10*times
         total = total + sum(values*time)
      end do
   end subroutine
end module

program shared
   use helpers
   implicit none
   real(8), allocatable :: plain(:)
   type(field) :: sea, air
   call get(plain)
   call sea%init()
   call air%init()
   call sweep(plain, 1)
   call sweep(sea%values, 2)
   call sweep(air%values, 3)
   call sweep(fixed, 4)
end program
