// Prints the names of the maps on the server whose address is the argument.

#include <cstdlib>
#include <iostream>

#include "client/client.h"

int main(int argc, char** argv) {
  const auto client =
      hullcast::client::Client::Connect({.server = argv[argc - 1]});
  const auto response = client.ok()
                            ? client->Call(hullcast::v1::ListMapsRequest())
                            : client.status();
  if (!response.ok()) {
    std::cerr << response.status() << "\n";
    return EXIT_FAILURE;
  }
  for (const auto& map : response->maps()) std::cout << map.name() << "\n";
}
