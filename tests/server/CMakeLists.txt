find_package(OpenSSL REQUIRED COMPONENTS Crypto)

hullcast_test(workers THREADED SOURCES memory_test.cc workers_test.cc LIBRARIES hullcast::workers)
hullcast_test(local SOURCES local_test.cc LIBRARIES hullcast::local hullcast::service)
hullcast_test(server
  SOURCES address_test.cc client_test.cc listener_test.cc security_test.cc transport_test.cc
          unknown_fields_test.cc
  LIBRARIES hullcast::client hullcast::server hullcast::wire OpenSSL::Crypto)
