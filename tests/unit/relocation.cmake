set(folder ${PROJECT_SOURCE_DIR}/src/exact)
target_sources(${target} PRIVATE
    ${folder}/x86_64/decoder.c ${folder}/x86_64/emitter.c ${folder}/x86_64/forms.c
    ${folder}/x86_64/relocate.c ${folder}/runtime/failure.c ${folder}/runtime/text.c)
target_link_libraries(${target} PRIVATE sonde::zydis)
