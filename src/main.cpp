#include "caravan/caravan.h"

int main(int argc, char** argv) { return caravan::command_main(argc, argv); }
