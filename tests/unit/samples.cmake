target_link_libraries(${target} PRIVATE sonde_stacks)
