#include "harness/campaign/coverage/coverage.h"

int main(int argc, char** argv) { return borrowfuzz::coverage_program(argc, argv); }
