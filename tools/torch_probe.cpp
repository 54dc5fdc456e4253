// configure builds and runs this to learn whether LibTorch works with given flags.

#include <torch/script.h>

int main() {
  torch::jit::Module module("Probe");
  module.define("def forward(self, x):\n  return x + x\n");
  return module.forward({at::ones({1})}).toTensor().item<float>() == 2 ? 0 : 1;
}
