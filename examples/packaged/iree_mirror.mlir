// Crops two images, mirrors them, and brightens them. IREE 3.8 reads the wrong pixels on a CPU.
func.func @mirror(%images: tensor<2x8x8xf32>, %light: tensor<2x4x8xf32>) -> tensor<2x4x8xf32> {
  %crops = stablehlo.slice %images [0:2, 1:5, 0:8] : (tensor<2x8x8xf32>) -> tensor<2x4x8xf32>
  %mirrored = stablehlo.reverse %crops, dims = [1] : tensor<2x4x8xf32>
  %squared = stablehlo.multiply %light, %light : tensor<2x4x8xf32>
  %brighter = stablehlo.add %mirrored, %squared : tensor<2x4x8xf32>
  return %brighter : tensor<2x4x8xf32>
}
