// RUN: --linalg-generalize-named-ops --mlir-print-local-scope
// The maps, loops and payload of each op of the table. Strides and dilations differ, so that a swap shows.
func.func @exp(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %0 = linalg.exp ins(%a : tensor<?xf32>) outs(%b : tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
func.func @log(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %0 = linalg.log ins(%a : tensor<?xf32>) outs(%b : tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
func.func @abs(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %0 = linalg.abs ins(%a : tensor<?xf32>) outs(%b : tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
func.func @ceil(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %0 = linalg.ceil ins(%a : tensor<?xf32>) outs(%b : tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
func.func @floor(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %0 = linalg.floor ins(%a : tensor<?xf32>) outs(%b : tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
func.func @negf(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %0 = linalg.negf ins(%a : tensor<?xf32>) outs(%b : tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
func.func @reciprocal(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %0 = linalg.reciprocal ins(%a : tensor<?xf32>) outs(%b : tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
func.func @round(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %0 = linalg.round ins(%a : tensor<?xf32>) outs(%b : tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
func.func @sqrt(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %0 = linalg.sqrt ins(%a : tensor<?xf32>) outs(%b : tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
func.func @rsqrt(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %0 = linalg.rsqrt ins(%a : tensor<?xf32>) outs(%b : tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
func.func @square(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %0 = linalg.square ins(%a : tensor<?xf32>) outs(%b : tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
func.func @tanh(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %0 = linalg.tanh ins(%a : tensor<?xf32>) outs(%b : tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
func.func @erf(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %0 = linalg.erf ins(%a : tensor<?xf32>) outs(%b : tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
func.func @add(%a: tensor<?xf32>, %b: tensor<?xf32>, %c: tensor<?xf32>) -> tensor<?xf32> {
  %0 = linalg.add ins(%a, %b : tensor<?xf32>, tensor<?xf32>) outs(%c : tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
func.func @sub(%a: tensor<?xf32>, %b: tensor<?xf32>, %c: tensor<?xf32>) -> tensor<?xf32> {
  %0 = linalg.sub ins(%a, %b : tensor<?xf32>, tensor<?xf32>) outs(%c : tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
func.func @mul(%a: tensor<?xf32>, %b: tensor<?xf32>, %c: tensor<?xf32>) -> tensor<?xf32> {
  %0 = linalg.mul ins(%a, %b : tensor<?xf32>, tensor<?xf32>) outs(%c : tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
func.func @div(%a: tensor<?xf32>, %b: tensor<?xf32>, %c: tensor<?xf32>) -> tensor<?xf32> {
  %0 = linalg.div ins(%a, %b : tensor<?xf32>, tensor<?xf32>) outs(%c : tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
func.func @max(%a: tensor<?xf32>, %b: tensor<?xf32>, %c: tensor<?xf32>) -> tensor<?xf32> {
  %0 = linalg.max ins(%a, %b : tensor<?xf32>, tensor<?xf32>) outs(%c : tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
func.func @min(%a: tensor<?xf32>, %b: tensor<?xf32>, %c: tensor<?xf32>) -> tensor<?xf32> {
  %0 = linalg.min ins(%a, %b : tensor<?xf32>, tensor<?xf32>) outs(%c : tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
func.func @powf(%a: tensor<?xf32>, %b: tensor<?xf32>, %c: tensor<?xf32>) -> tensor<?xf32> {
  %0 = linalg.powf ins(%a, %b : tensor<?xf32>, tensor<?xf32>) outs(%c : tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
func.func @select(%a: tensor<?xi1>, %b: tensor<?xf32>, %c: tensor<?xf32>, %d: tensor<?xf32>) -> tensor<?xf32> {
  %0 = linalg.select ins(%a, %b, %c : tensor<?xi1>, tensor<?xf32>, tensor<?xf32>) outs(%d : tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
func.func @matvec(%a: tensor<?x?xf16>, %b: tensor<?xf16>, %c: tensor<?xf32>) -> tensor<?xf32> {
  %0 = linalg.matvec ins(%a, %b : tensor<?x?xf16>, tensor<?xf16>) outs(%c : tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
func.func @vecmat(%a: tensor<?xf16>, %b: tensor<?x?xf16>, %c: tensor<?xf32>) -> tensor<?xf32> {
  %0 = linalg.vecmat ins(%a, %b : tensor<?xf16>, tensor<?x?xf16>) outs(%c : tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
func.func @batch_matvec(%a: tensor<?x?x?xf16>, %b: tensor<?x?xf16>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %0 = linalg.batch_matvec ins(%a, %b : tensor<?x?x?xf16>, tensor<?x?xf16>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}
func.func @batch_vecmat(%a: tensor<?x?xf16>, %b: tensor<?x?x?xf16>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %0 = linalg.batch_vecmat ins(%a, %b : tensor<?x?xf16>, tensor<?x?x?xf16>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}
func.func @dot(%a: tensor<?xf16>, %b: tensor<?xf16>, %c: tensor<f32>) -> tensor<f32> {
  %0 = linalg.dot ins(%a, %b : tensor<?xf16>, tensor<?xf16>) outs(%c : tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}
func.func @mmt4d(%a: tensor<?x?x?x?xf16>, %b: tensor<?x?x?x?xf16>, %c: tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32> {
  %0 = linalg.mmt4d ins(%a, %b : tensor<?x?x?x?xf16>, tensor<?x?x?x?xf16>) outs(%c : tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32>
  return %0 : tensor<?x?x?x?xf32>
}
func.func @batch_mmt4d(%a: tensor<?x?x?x?x?xf16>, %b: tensor<?x?x?x?x?xf16>, %c: tensor<?x?x?x?x?xf32>) -> tensor<?x?x?x?x?xf32> {
  %0 = linalg.batch_mmt4d ins(%a, %b : tensor<?x?x?x?x?xf16>, tensor<?x?x?x?x?xf16>) outs(%c : tensor<?x?x?x?x?xf32>) -> tensor<?x?x?x?x?xf32>
  return %0 : tensor<?x?x?x?x?xf32>
}
func.func @conv_1d(%a: tensor<?xf16>, %b: tensor<?xf16>, %c: tensor<?xf32>) -> tensor<?xf32> {
  %0 = linalg.conv_1d ins(%a, %b : tensor<?xf16>, tensor<?xf16>) outs(%c : tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
func.func @conv_2d(%a: tensor<?x?xf16>, %b: tensor<?x?xf16>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %0 = linalg.conv_2d ins(%a, %b : tensor<?x?xf16>, tensor<?x?xf16>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}
func.func @conv_3d(%a: tensor<?x?x?xf16>, %b: tensor<?x?x?xf16>, %c: tensor<?x?x?xf32>) -> tensor<?x?x?xf32> {
  %0 = linalg.conv_3d ins(%a, %b : tensor<?x?x?xf16>, tensor<?x?x?xf16>) outs(%c : tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
  return %0 : tensor<?x?x?xf32>
}
func.func @conv_1d_nwc_wcf(%a: tensor<?x?x?xf16>, %b: tensor<?x?x?xf16>, %c: tensor<?x?x?xf32>) -> tensor<?x?x?xf32> {
  %0 = linalg.conv_1d_nwc_wcf {dilations = dense<[2]> : tensor<1xi64>, strides = dense<[5]> : tensor<1xi64>} ins(%a, %b : tensor<?x?x?xf16>, tensor<?x?x?xf16>) outs(%c : tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
  return %0 : tensor<?x?x?xf32>
}
func.func @conv_1d_ncw_fcw(%a: tensor<?x?x?xf16>, %b: tensor<?x?x?xf16>, %c: tensor<?x?x?xf32>) -> tensor<?x?x?xf32> {
  %0 = linalg.conv_1d_ncw_fcw {dilations = dense<[2]> : tensor<1xi64>, strides = dense<[5]> : tensor<1xi64>} ins(%a, %b : tensor<?x?x?xf16>, tensor<?x?x?xf16>) outs(%c : tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
  return %0 : tensor<?x?x?xf32>
}
func.func @conv_2d_nhwc_hwcf(%a: tensor<?x?x?x?xf16>, %b: tensor<?x?x?x?xf16>, %c: tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32> {
  %0 = linalg.conv_2d_nhwc_hwcf {dilations = dense<[2, 3]> : tensor<2xi64>, strides = dense<[5, 6]> : tensor<2xi64>} ins(%a, %b : tensor<?x?x?x?xf16>, tensor<?x?x?x?xf16>) outs(%c : tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32>
  return %0 : tensor<?x?x?x?xf32>
}
func.func @conv_2d_nhwc_fhwc(%a: tensor<?x?x?x?xf16>, %b: tensor<?x?x?x?xf16>, %c: tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32> {
  %0 = linalg.conv_2d_nhwc_fhwc {dilations = dense<[2, 3]> : tensor<2xi64>, strides = dense<[5, 6]> : tensor<2xi64>} ins(%a, %b : tensor<?x?x?x?xf16>, tensor<?x?x?x?xf16>) outs(%c : tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32>
  return %0 : tensor<?x?x?x?xf32>
}
func.func @conv_2d_nchw_fchw(%a: tensor<?x?x?x?xf16>, %b: tensor<?x?x?x?xf16>, %c: tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32> {
  %0 = linalg.conv_2d_nchw_fchw {dilations = dense<[2, 3]> : tensor<2xi64>, strides = dense<[5, 6]> : tensor<2xi64>} ins(%a, %b : tensor<?x?x?x?xf16>, tensor<?x?x?x?xf16>) outs(%c : tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32>
  return %0 : tensor<?x?x?x?xf32>
}
func.func @conv_2d_ngchw_fgchw(%a: tensor<?x?x?x?x?xf16>, %b: tensor<?x?x?x?x?xf16>, %c: tensor<?x?x?x?x?xf32>) -> tensor<?x?x?x?x?xf32> {
  %0 = linalg.conv_2d_ngchw_fgchw {dilations = dense<[2, 3]> : tensor<2xi64>, strides = dense<[5, 6]> : tensor<2xi64>} ins(%a, %b : tensor<?x?x?x?x?xf16>, tensor<?x?x?x?x?xf16>) outs(%c : tensor<?x?x?x?x?xf32>) -> tensor<?x?x?x?x?xf32>
  return %0 : tensor<?x?x?x?x?xf32>
}
func.func @conv_2d_ngchw_gfchw(%a: tensor<?x?x?x?x?xf16>, %b: tensor<?x?x?x?x?xf16>, %c: tensor<?x?x?x?x?xf32>) -> tensor<?x?x?x?x?xf32> {
  %0 = linalg.conv_2d_ngchw_gfchw {dilations = dense<[2, 3]> : tensor<2xi64>, strides = dense<[5, 6]> : tensor<2xi64>} ins(%a, %b : tensor<?x?x?x?x?xf16>, tensor<?x?x?x?x?xf16>) outs(%c : tensor<?x?x?x?x?xf32>) -> tensor<?x?x?x?x?xf32>
  return %0 : tensor<?x?x?x?x?xf32>
}
func.func @conv_2d_nhwgc_gfhwc(%a: tensor<?x?x?x?x?xf16>, %b: tensor<?x?x?x?x?xf16>, %c: tensor<?x?x?x?x?xf32>) -> tensor<?x?x?x?x?xf32> {
  %0 = linalg.conv_2d_nhwgc_gfhwc {dilations = dense<[2, 3]> : tensor<2xi64>, strides = dense<[5, 6]> : tensor<2xi64>} ins(%a, %b : tensor<?x?x?x?x?xf16>, tensor<?x?x?x?x?xf16>) outs(%c : tensor<?x?x?x?x?xf32>) -> tensor<?x?x?x?x?xf32>
  return %0 : tensor<?x?x?x?x?xf32>
}
func.func @conv_3d_ndhwc_dhwcf(%a: tensor<?x?x?x?x?xf16>, %b: tensor<?x?x?x?x?xf16>, %c: tensor<?x?x?x?x?xf32>) -> tensor<?x?x?x?x?xf32> {
  %0 = linalg.conv_3d_ndhwc_dhwcf {dilations = dense<[2, 3, 4]> : tensor<3xi64>, strides = dense<[5, 6, 7]> : tensor<3xi64>} ins(%a, %b : tensor<?x?x?x?x?xf16>, tensor<?x?x?x?x?xf16>) outs(%c : tensor<?x?x?x?x?xf32>) -> tensor<?x?x?x?x?xf32>
  return %0 : tensor<?x?x?x?x?xf32>
}
func.func @conv_3d_ncdhw_fcdhw(%a: tensor<?x?x?x?x?xf16>, %b: tensor<?x?x?x?x?xf16>, %c: tensor<?x?x?x?x?xf32>) -> tensor<?x?x?x?x?xf32> {
  %0 = linalg.conv_3d_ncdhw_fcdhw {dilations = dense<[2, 3, 4]> : tensor<3xi64>, strides = dense<[5, 6, 7]> : tensor<3xi64>} ins(%a, %b : tensor<?x?x?x?x?xf16>, tensor<?x?x?x?x?xf16>) outs(%c : tensor<?x?x?x?x?xf32>) -> tensor<?x?x?x?x?xf32>
  return %0 : tensor<?x?x?x?x?xf32>
}
func.func @depthwise_conv_1d_nwc_wc(%a: tensor<?x?x?xf16>, %b: tensor<?x?xf16>, %c: tensor<?x?x?xf32>) -> tensor<?x?x?xf32> {
  %0 = linalg.depthwise_conv_1d_nwc_wc {dilations = dense<[2]> : tensor<1xi64>, strides = dense<[5]> : tensor<1xi64>} ins(%a, %b : tensor<?x?x?xf16>, tensor<?x?xf16>) outs(%c : tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
  return %0 : tensor<?x?x?xf32>
}
func.func @depthwise_conv_1d_ncw_cw(%a: tensor<?x?x?xf16>, %b: tensor<?x?xf16>, %c: tensor<?x?x?xf32>) -> tensor<?x?x?xf32> {
  %0 = linalg.depthwise_conv_1d_ncw_cw {dilations = dense<[2]> : tensor<1xi64>, strides = dense<[5]> : tensor<1xi64>} ins(%a, %b : tensor<?x?x?xf16>, tensor<?x?xf16>) outs(%c : tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
  return %0 : tensor<?x?x?xf32>
}
func.func @depthwise_conv_1d_nwc_wcm(%a: tensor<?x?x?xf16>, %b: tensor<?x?x?xf16>, %c: tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32> {
  %0 = linalg.depthwise_conv_1d_nwc_wcm {dilations = dense<[2]> : tensor<1xi64>, strides = dense<[5]> : tensor<1xi64>} ins(%a, %b : tensor<?x?x?xf16>, tensor<?x?x?xf16>) outs(%c : tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32>
  return %0 : tensor<?x?x?x?xf32>
}
func.func @depthwise_conv_2d_nhwc_hwc(%a: tensor<?x?x?x?xf16>, %b: tensor<?x?x?xf16>, %c: tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32> {
  %0 = linalg.depthwise_conv_2d_nhwc_hwc {dilations = dense<[2, 3]> : tensor<2xi64>, strides = dense<[5, 6]> : tensor<2xi64>} ins(%a, %b : tensor<?x?x?x?xf16>, tensor<?x?x?xf16>) outs(%c : tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32>
  return %0 : tensor<?x?x?x?xf32>
}
func.func @depthwise_conv_2d_nchw_chw(%a: tensor<?x?x?x?xf16>, %b: tensor<?x?x?xf16>, %c: tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32> {
  %0 = linalg.depthwise_conv_2d_nchw_chw {dilations = dense<[2, 3]> : tensor<2xi64>, strides = dense<[5, 6]> : tensor<2xi64>} ins(%a, %b : tensor<?x?x?x?xf16>, tensor<?x?x?xf16>) outs(%c : tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32>
  return %0 : tensor<?x?x?x?xf32>
}
func.func @depthwise_conv_2d_nhwc_hwcm(%a: tensor<?x?x?x?xf16>, %b: tensor<?x?x?x?xf16>, %c: tensor<?x?x?x?x?xf32>) -> tensor<?x?x?x?x?xf32> {
  %0 = linalg.depthwise_conv_2d_nhwc_hwcm {dilations = dense<[2, 3]> : tensor<2xi64>, strides = dense<[5, 6]> : tensor<2xi64>} ins(%a, %b : tensor<?x?x?x?xf16>, tensor<?x?x?x?xf16>) outs(%c : tensor<?x?x?x?x?xf32>) -> tensor<?x?x?x?x?xf32>
  return %0 : tensor<?x?x?x?x?xf32>
}
func.func @depthwise_conv_3d_ndhwc_dhwc(%a: tensor<?x?x?x?x?xf16>, %b: tensor<?x?x?x?xf16>, %c: tensor<?x?x?x?x?xf32>) -> tensor<?x?x?x?x?xf32> {
  %0 = linalg.depthwise_conv_3d_ndhwc_dhwc {dilations = dense<[2, 3, 4]> : tensor<3xi64>, strides = dense<[5, 6, 7]> : tensor<3xi64>} ins(%a, %b : tensor<?x?x?x?x?xf16>, tensor<?x?x?x?xf16>) outs(%c : tensor<?x?x?x?x?xf32>) -> tensor<?x?x?x?x?xf32>
  return %0 : tensor<?x?x?x?x?xf32>
}
func.func @depthwise_conv_3d_ncdhw_cdhw(%a: tensor<?x?x?x?x?xf16>, %b: tensor<?x?x?x?xf16>, %c: tensor<?x?x?x?x?xf32>) -> tensor<?x?x?x?x?xf32> {
  %0 = linalg.depthwise_conv_3d_ncdhw_cdhw {dilations = dense<[2, 3, 4]> : tensor<3xi64>, strides = dense<[5, 6, 7]> : tensor<3xi64>} ins(%a, %b : tensor<?x?x?x?x?xf16>, tensor<?x?x?x?xf16>) outs(%c : tensor<?x?x?x?x?xf32>) -> tensor<?x?x?x?x?xf32>
  return %0 : tensor<?x?x?x?x?xf32>
}
func.func @depthwise_conv_3d_ndhwc_dhwcm(%a: tensor<?x?x?x?x?xf16>, %b: tensor<?x?x?x?x?xf16>, %c: tensor<?x?x?x?x?x?xf32>) -> tensor<?x?x?x?x?x?xf32> {
  %0 = linalg.depthwise_conv_3d_ndhwc_dhwcm {dilations = dense<[2, 3, 4]> : tensor<3xi64>, strides = dense<[5, 6, 7]> : tensor<3xi64>} ins(%a, %b : tensor<?x?x?x?x?xf16>, tensor<?x?x?x?x?xf16>) outs(%c : tensor<?x?x?x?x?x?xf32>) -> tensor<?x?x?x?x?x?xf32>
  return %0 : tensor<?x?x?x?x?x?xf32>
}
func.func @pooling_nwc_sum(%a: tensor<?x?x?xf16>, %b: tensor<?xf16>, %c: tensor<?x?x?xf32>) -> tensor<?x?x?xf32> {
  %0 = linalg.pooling_nwc_sum {dilations = dense<[2]> : tensor<1xi64>, strides = dense<[5]> : tensor<1xi64>} ins(%a, %b : tensor<?x?x?xf16>, tensor<?xf16>) outs(%c : tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
  return %0 : tensor<?x?x?xf32>
}
func.func @pooling_nwc_max(%a: tensor<?x?x?xf16>, %b: tensor<?xf16>, %c: tensor<?x?x?xf32>) -> tensor<?x?x?xf32> {
  %0 = linalg.pooling_nwc_max {dilations = dense<[2]> : tensor<1xi64>, strides = dense<[5]> : tensor<1xi64>} ins(%a, %b : tensor<?x?x?xf16>, tensor<?xf16>) outs(%c : tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
  return %0 : tensor<?x?x?xf32>
}
func.func @pooling_nwc_min(%a: tensor<?x?x?xf16>, %b: tensor<?xf16>, %c: tensor<?x?x?xf32>) -> tensor<?x?x?xf32> {
  %0 = linalg.pooling_nwc_min {dilations = dense<[2]> : tensor<1xi64>, strides = dense<[5]> : tensor<1xi64>} ins(%a, %b : tensor<?x?x?xf16>, tensor<?xf16>) outs(%c : tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
  return %0 : tensor<?x?x?xf32>
}
func.func @pooling_ncw_sum(%a: tensor<?x?x?xf16>, %b: tensor<?xf16>, %c: tensor<?x?x?xf32>) -> tensor<?x?x?xf32> {
  %0 = linalg.pooling_ncw_sum {dilations = dense<[2]> : tensor<1xi64>, strides = dense<[5]> : tensor<1xi64>} ins(%a, %b : tensor<?x?x?xf16>, tensor<?xf16>) outs(%c : tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
  return %0 : tensor<?x?x?xf32>
}
func.func @pooling_ncw_max(%a: tensor<?x?x?xf16>, %b: tensor<?xf16>, %c: tensor<?x?x?xf32>) -> tensor<?x?x?xf32> {
  %0 = linalg.pooling_ncw_max {dilations = dense<[2]> : tensor<1xi64>, strides = dense<[5]> : tensor<1xi64>} ins(%a, %b : tensor<?x?x?xf16>, tensor<?xf16>) outs(%c : tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
  return %0 : tensor<?x?x?xf32>
}
func.func @pooling_nhwc_sum(%a: tensor<?x?x?x?xf16>, %b: tensor<?x?xf16>, %c: tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32> {
  %0 = linalg.pooling_nhwc_sum {dilations = dense<[2, 3]> : tensor<2xi64>, strides = dense<[5, 6]> : tensor<2xi64>} ins(%a, %b : tensor<?x?x?x?xf16>, tensor<?x?xf16>) outs(%c : tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32>
  return %0 : tensor<?x?x?x?xf32>
}
func.func @pooling_nhwc_max(%a: tensor<?x?x?x?xf16>, %b: tensor<?x?xf16>, %c: tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32> {
  %0 = linalg.pooling_nhwc_max {dilations = dense<[2, 3]> : tensor<2xi64>, strides = dense<[5, 6]> : tensor<2xi64>} ins(%a, %b : tensor<?x?x?x?xf16>, tensor<?x?xf16>) outs(%c : tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32>
  return %0 : tensor<?x?x?x?xf32>
}
func.func @pooling_nhwc_min(%a: tensor<?x?x?x?xf16>, %b: tensor<?x?xf16>, %c: tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32> {
  %0 = linalg.pooling_nhwc_min {dilations = dense<[2, 3]> : tensor<2xi64>, strides = dense<[5, 6]> : tensor<2xi64>} ins(%a, %b : tensor<?x?x?x?xf16>, tensor<?x?xf16>) outs(%c : tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32>
  return %0 : tensor<?x?x?x?xf32>
}
func.func @pooling_nchw_sum(%a: tensor<?x?x?x?xf16>, %b: tensor<?x?xf16>, %c: tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32> {
  %0 = linalg.pooling_nchw_sum {dilations = dense<[2, 3]> : tensor<2xi64>, strides = dense<[5, 6]> : tensor<2xi64>} ins(%a, %b : tensor<?x?x?x?xf16>, tensor<?x?xf16>) outs(%c : tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32>
  return %0 : tensor<?x?x?x?xf32>
}
func.func @pooling_nchw_max(%a: tensor<?x?x?x?xf16>, %b: tensor<?x?xf16>, %c: tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32> {
  %0 = linalg.pooling_nchw_max {dilations = dense<[2, 3]> : tensor<2xi64>, strides = dense<[5, 6]> : tensor<2xi64>} ins(%a, %b : tensor<?x?x?x?xf16>, tensor<?x?xf16>) outs(%c : tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32>
  return %0 : tensor<?x?x?x?xf32>
}
func.func @pooling_ndhwc_sum(%a: tensor<?x?x?x?x?xf16>, %b: tensor<?x?x?xf16>, %c: tensor<?x?x?x?x?xf32>) -> tensor<?x?x?x?x?xf32> {
  %0 = linalg.pooling_ndhwc_sum {dilations = dense<[2, 3, 4]> : tensor<3xi64>, strides = dense<[5, 6, 7]> : tensor<3xi64>} ins(%a, %b : tensor<?x?x?x?x?xf16>, tensor<?x?x?xf16>) outs(%c : tensor<?x?x?x?x?xf32>) -> tensor<?x?x?x?x?xf32>
  return %0 : tensor<?x?x?x?x?xf32>
}
func.func @pooling_ndhwc_max(%a: tensor<?x?x?x?x?xf16>, %b: tensor<?x?x?xf16>, %c: tensor<?x?x?x?x?xf32>) -> tensor<?x?x?x?x?xf32> {
  %0 = linalg.pooling_ndhwc_max {dilations = dense<[2, 3, 4]> : tensor<3xi64>, strides = dense<[5, 6, 7]> : tensor<3xi64>} ins(%a, %b : tensor<?x?x?x?x?xf16>, tensor<?x?x?xf16>) outs(%c : tensor<?x?x?x?x?xf32>) -> tensor<?x?x?x?x?xf32>
  return %0 : tensor<?x?x?x?x?xf32>
}
func.func @pooling_ndhwc_min(%a: tensor<?x?x?x?x?xf16>, %b: tensor<?x?x?xf16>, %c: tensor<?x?x?x?x?xf32>) -> tensor<?x?x?x?x?xf32> {
  %0 = linalg.pooling_ndhwc_min {dilations = dense<[2, 3, 4]> : tensor<3xi64>, strides = dense<[5, 6, 7]> : tensor<3xi64>} ins(%a, %b : tensor<?x?x?x?x?xf16>, tensor<?x?x?xf16>) outs(%c : tensor<?x?x?x?x?xf32>) -> tensor<?x?x?x?x?xf32>
  return %0 : tensor<?x?x?x?x?xf32>
}
func.func @div_unsigned(%a: tensor<?xi32>, %b: tensor<?xi32>, %c: tensor<?xi32>) -> tensor<?xi32> {
  %0 = linalg.div_unsigned ins(%a, %b : tensor<?xi32>, tensor<?xi32>) outs(%c : tensor<?xi32>) -> tensor<?xi32>
  return %0 : tensor<?xi32>
}
func.func @quantized_matmul(%a: tensor<?x?xi8>, %b: tensor<?x?xi8>, %c: i32, %d: i32, %e: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %0 = linalg.quantized_matmul ins(%a, %b, %c, %d : tensor<?x?xi8>, tensor<?x?xi8>, i32, i32) outs(%e : tensor<?x?xi32>) -> tensor<?x?xi32>
  return %0 : tensor<?x?xi32>
}
func.func @quantized_batch_matmul(%a: tensor<?x?x?xi8>, %b: tensor<?x?x?xi8>, %c: i32, %d: i32, %e: tensor<?x?x?xi32>) -> tensor<?x?x?xi32> {
  %0 = linalg.quantized_batch_matmul ins(%a, %b, %c, %d : tensor<?x?x?xi8>, tensor<?x?x?xi8>, i32, i32) outs(%e : tensor<?x?x?xi32>) -> tensor<?x?x?xi32>
  return %0 : tensor<?x?x?xi32>
}
func.func @conv_2d_nhwc_hwcf_q(%a: tensor<?x?x?x?xi8>, %b: tensor<?x?x?x?xi8>, %c: i32, %d: i32, %e: tensor<?x?x?x?xi32>) -> tensor<?x?x?x?xi32> {
  %0 = linalg.conv_2d_nhwc_hwcf_q {dilations = dense<[2, 3]> : tensor<2xi64>, strides = dense<[5, 6]> : tensor<2xi64>} ins(%a, %b, %c, %d : tensor<?x?x?x?xi8>, tensor<?x?x?x?xi8>, i32, i32) outs(%e : tensor<?x?x?x?xi32>) -> tensor<?x?x?x?xi32>
  return %0 : tensor<?x?x?x?xi32>
}
func.func @conv_2d_nhwc_fhwc_q(%a: tensor<?x?x?x?xi8>, %b: tensor<?x?x?x?xi8>, %c: i32, %d: i32, %e: tensor<?x?x?x?xi32>) -> tensor<?x?x?x?xi32> {
  %0 = linalg.conv_2d_nhwc_fhwc_q {dilations = dense<[2, 3]> : tensor<2xi64>, strides = dense<[5, 6]> : tensor<2xi64>} ins(%a, %b, %c, %d : tensor<?x?x?x?xi8>, tensor<?x?x?x?xi8>, i32, i32) outs(%e : tensor<?x?x?x?xi32>) -> tensor<?x?x?x?xi32>
  return %0 : tensor<?x?x?x?xi32>
}
func.func @conv_2d_nchw_fchw_q(%a: tensor<?x?x?x?xi8>, %b: tensor<?x?x?x?xi8>, %c: i32, %d: i32, %e: tensor<?x?x?x?xi32>) -> tensor<?x?x?x?xi32> {
  %0 = linalg.conv_2d_nchw_fchw_q {dilations = dense<[2, 3]> : tensor<2xi64>, strides = dense<[5, 6]> : tensor<2xi64>} ins(%a, %b, %c, %d : tensor<?x?x?x?xi8>, tensor<?x?x?x?xi8>, i32, i32) outs(%e : tensor<?x?x?x?xi32>) -> tensor<?x?x?x?xi32>
  return %0 : tensor<?x?x?x?xi32>
}
func.func @conv_2d_ngchw_gfchw_q(%a: tensor<?x?x?x?x?xi8>, %b: tensor<?x?x?x?x?xi8>, %c: i32, %d: i32, %e: tensor<?x?x?x?x?xi32>) -> tensor<?x?x?x?x?xi32> {
  %0 = linalg.conv_2d_ngchw_gfchw_q {dilations = dense<[2, 3]> : tensor<2xi64>, strides = dense<[5, 6]> : tensor<2xi64>} ins(%a, %b, %c, %d : tensor<?x?x?x?x?xi8>, tensor<?x?x?x?x?xi8>, i32, i32) outs(%e : tensor<?x?x?x?x?xi32>) -> tensor<?x?x?x?x?xi32>
  return %0 : tensor<?x?x?x?x?xi32>
}
func.func @conv_2d_nhwgc_gfhwc_q(%a: tensor<?x?x?x?x?xi8>, %b: tensor<?x?x?x?x?xi8>, %c: i32, %d: i32, %e: tensor<?x?x?x?x?xi32>) -> tensor<?x?x?x?x?xi32> {
  %0 = linalg.conv_2d_nhwgc_gfhwc_q {dilations = dense<[2, 3]> : tensor<2xi64>, strides = dense<[5, 6]> : tensor<2xi64>} ins(%a, %b, %c, %d : tensor<?x?x?x?x?xi8>, tensor<?x?x?x?x?xi8>, i32, i32) outs(%e : tensor<?x?x?x?x?xi32>) -> tensor<?x?x?x?x?xi32>
  return %0 : tensor<?x?x?x?x?xi32>
}
func.func @conv_3d_ndhwc_dhwcf_q(%a: tensor<?x?x?x?x?xi8>, %b: tensor<?x?x?x?x?xi8>, %c: i32, %d: i32, %e: tensor<?x?x?x?x?xi32>) -> tensor<?x?x?x?x?xi32> {
  %0 = linalg.conv_3d_ndhwc_dhwcf_q {dilations = dense<[2, 3, 4]> : tensor<3xi64>, strides = dense<[5, 6, 7]> : tensor<3xi64>} ins(%a, %b, %c, %d : tensor<?x?x?x?x?xi8>, tensor<?x?x?x?x?xi8>, i32, i32) outs(%e : tensor<?x?x?x?x?xi32>) -> tensor<?x?x?x?x?xi32>
  return %0 : tensor<?x?x?x?x?xi32>
}
func.func @depthwise_conv_2d_nhwc_hwc_q(%a: tensor<?x?x?x?xi8>, %b: tensor<?x?x?xi8>, %c: i32, %d: i32, %e: tensor<?x?x?x?xi32>) -> tensor<?x?x?x?xi32> {
  %0 = linalg.depthwise_conv_2d_nhwc_hwc_q {dilations = dense<[2, 3]> : tensor<2xi64>, strides = dense<[5, 6]> : tensor<2xi64>} ins(%a, %b, %c, %d : tensor<?x?x?x?xi8>, tensor<?x?x?xi8>, i32, i32) outs(%e : tensor<?x?x?x?xi32>) -> tensor<?x?x?x?xi32>
  return %0 : tensor<?x?x?x?xi32>
}
func.func @depthwise_conv_2d_nhwc_hwcm_q(%a: tensor<?x?x?x?xi8>, %b: tensor<?x?x?x?xi8>, %c: i32, %d: i32, %e: tensor<?x?x?x?x?xi32>) -> tensor<?x?x?x?x?xi32> {
  %0 = linalg.depthwise_conv_2d_nhwc_hwcm_q {dilations = dense<[2, 3]> : tensor<2xi64>, strides = dense<[5, 6]> : tensor<2xi64>} ins(%a, %b, %c, %d : tensor<?x?x?x?xi8>, tensor<?x?x?x?xi8>, i32, i32) outs(%e : tensor<?x?x?x?x?xi32>) -> tensor<?x?x?x?x?xi32>
  return %0 : tensor<?x?x?x?x?xi32>
}
func.func @pooling_nwc_max_unsigned(%a: tensor<?x?x?xi8>, %b: tensor<?xi8>, %c: tensor<?x?x?xi32>) -> tensor<?x?x?xi32> {
  %0 = linalg.pooling_nwc_max_unsigned {dilations = dense<[2]> : tensor<1xi64>, strides = dense<[5]> : tensor<1xi64>} ins(%a, %b : tensor<?x?x?xi8>, tensor<?xi8>) outs(%c : tensor<?x?x?xi32>) -> tensor<?x?x?xi32>
  return %0 : tensor<?x?x?xi32>
}
func.func @pooling_nwc_min_unsigned(%a: tensor<?x?x?xi8>, %b: tensor<?xi8>, %c: tensor<?x?x?xi32>) -> tensor<?x?x?xi32> {
  %0 = linalg.pooling_nwc_min_unsigned {dilations = dense<[2]> : tensor<1xi64>, strides = dense<[5]> : tensor<1xi64>} ins(%a, %b : tensor<?x?x?xi8>, tensor<?xi8>) outs(%c : tensor<?x?x?xi32>) -> tensor<?x?x?xi32>
  return %0 : tensor<?x?x?xi32>
}
func.func @pooling_nhwc_max_unsigned(%a: tensor<?x?x?x?xi8>, %b: tensor<?x?xi8>, %c: tensor<?x?x?x?xi32>) -> tensor<?x?x?x?xi32> {
  %0 = linalg.pooling_nhwc_max_unsigned {dilations = dense<[2, 3]> : tensor<2xi64>, strides = dense<[5, 6]> : tensor<2xi64>} ins(%a, %b : tensor<?x?x?x?xi8>, tensor<?x?xi8>) outs(%c : tensor<?x?x?x?xi32>) -> tensor<?x?x?x?xi32>
  return %0 : tensor<?x?x?x?xi32>
}
func.func @pooling_nhwc_min_unsigned(%a: tensor<?x?x?x?xi8>, %b: tensor<?x?xi8>, %c: tensor<?x?x?x?xi32>) -> tensor<?x?x?x?xi32> {
  %0 = linalg.pooling_nhwc_min_unsigned {dilations = dense<[2, 3]> : tensor<2xi64>, strides = dense<[5, 6]> : tensor<2xi64>} ins(%a, %b : tensor<?x?x?x?xi8>, tensor<?x?xi8>) outs(%c : tensor<?x?x?x?xi32>) -> tensor<?x?x?x?xi32>
  return %0 : tensor<?x?x?x?xi32>
}
func.func @fill_rng_2d(%a: f64, %b: f64, %c: i32, %d: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %0 = linalg.fill_rng_2d ins(%a, %b, %c : f64, f64, i32) outs(%d : tensor<?x?xi32>) -> tensor<?x?xi32>
  return %0 : tensor<?x?xi32>
}
