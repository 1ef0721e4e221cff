! An array deep inside derived types.
program nested
  implicit none
  type fields
    real(8), allocatable :: density(:)
  end type
  type tile
    type(fields) :: field
  end type
  type chunks
    type(tile) :: tiles(2)
  end type
  type(chunks) :: chunk
  allocate (chunk%tiles(1)%field%density(100000))
  call random_number(chunk%tiles(1)%field%density)
  print *, sum(chunk%tiles(1)%field%density)
end program
