# Writes the bytes of INPUT to OUTPUT as the C++ array kDescriptorSet.
file(READ ${INPUT} hex HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes ${hex})
file(WRITE ${OUTPUT}
  "extern const unsigned char kDescriptorSet[] = {${bytes}};\n"
  "extern const int kDescriptorSetSize = sizeof(kDescriptorSet);\n")
