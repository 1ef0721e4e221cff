sonde_library(sonde_symbols sonde_base sonde_support sonde::zydis sonde::iberty)
