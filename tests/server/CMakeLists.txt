find_package(OpenSSL REQUIRED COMPONENTS Crypto)

hullcast_test(workers THREADED SOURCES memory_test.cc workers_test.cc LIBRARIES hullcast::workers)
hullcast_test(server
  SOURCES client_test.cc security_test.cc transport_test.cc unknown_fields_test.cc
  LIBRARIES hullcast::client hullcast::secrets hullcast::server hullcast::wire OpenSSL::Crypto)
