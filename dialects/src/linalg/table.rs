//! The named ops, as data.

use super::Function::{self, *};
use super::named::{Indexing, Row, Subscripts};
use super::payload::Payload;

/// The named ops that have no view of their own. [`Subscripts`] explains the letters.
#[rustfmt::skip]
pub(super) static ROWS: &[Row] = &[
    elementwise("linalg.exp", Exp, "e to the power of each element"),
    elementwise("linalg.log", Log, "The natural logarithm of each element"),
    elementwise("linalg.abs", Abs, "The absolute value of each element"),
    elementwise("linalg.ceil", Ceil, "Rounds each element up"),
    elementwise("linalg.floor", Floor, "Rounds each element down"),
    elementwise("linalg.negf", NegF, "Negates each element"),
    elementwise("linalg.reciprocal", Reciprocal, "One over each element"),
    elementwise("linalg.round", Round, "Rounds each element to the nearest whole number"),
    elementwise("linalg.sqrt", Sqrt, "The square root of each element"),
    elementwise("linalg.rsqrt", Rsqrt, "One over the square root of each element"),
    elementwise("linalg.square", Square, "The square of each element"),
    elementwise("linalg.tanh", Tanh, "The hyperbolic tangent of each element"),
    elementwise("linalg.erf", Erf, "The error function of each element"),
    elementwise("linalg.add", Add, "Adds element by element"),
    elementwise("linalg.sub", Sub, "Subtracts element by element"),
    elementwise("linalg.mul", Mul, "Multiplies element by element"),
    elementwise("linalg.div", Div, "Divides element by element"),
    elementwise("linalg.div_unsigned", DivUnsigned, "Divides unsigned elements"),
    elementwise("linalg.max", MaxSigned, "The greater of each pair of elements"),
    elementwise("linalg.min", MinSigned, "The lesser of each pair of elements"),
    elementwise("linalg.powf", PowF, "Raises each element to the power of another"),
    elementwise("linalg.select", Select, "Chooses from each pair of elements by a third"),
    product("linalg.matvec", "mk", "mk,k,m", "A matrix times a vector"),
    product("linalg.vecmat", "nk", "k,kn,n", "A vector times a matrix"),
    product("linalg.batch_matvec", "bmk", "bmk,bk,bm", "Each of some matrices times its vector"),
    product("linalg.batch_vecmat", "bnk", "bk,bkn,bn", "Each of some vectors times its matrix"),
    product("linalg.dot", "k", "k,k,", "The scalar product"),
    product("linalg.mmt4d", "mnkijl", "mkil,nkjl,mnij", "A tiled matrix times the transpose of another"),
    product("linalg.batch_mmt4d", "bmnkijl", "bmkil,bnkjl,bmnij", "Several products as those of `mmt4d`"),
    product("linalg.quantized_matmul", "mnk", "mk,kn,,,mn", "A matrix product with zero points").quantized(),
    product("linalg.quantized_batch_matmul", "bmnk", "bmk,bkn,,,bmn", "Several products with zero points").quantized(),
    product("linalg.conv_1d", "wx", "W,x,w", "A convolution with no channels and no steps"),
    product("linalg.conv_2d", "hwyx", "HW,yx,hw", "A convolution with no channels and no steps"),
    product("linalg.conv_3d", "dhwzyx", "DHW,zyx,dhw", "A convolution with no channels and no steps"),
    convolution("linalg.conv_1d_nwc_wcf", "nwfxc", "nWc,xcf,nwf"),
    convolution("linalg.conv_1d_ncw_fcw", "nfwcx", "ncW,fcx,nfw"),
    convolution("linalg.conv_2d_nhwc_hwcf", "nhwfyxc", "nHWc,yxcf,nhwf"),
    convolution("linalg.conv_2d_nhwc_hwcf_q", "nhwfyxc", "nHWc,yxcf,,,nhwf").quantized(),
    convolution("linalg.conv_2d_nhwc_fhwc", "nhwfyxc", "nHWc,fyxc,nhwf"),
    convolution("linalg.conv_2d_nhwc_fhwc_q", "nhwfyxc", "nHWc,fyxc,,,nhwf").quantized(),
    convolution("linalg.conv_2d_nchw_fchw", "nfhwcyx", "ncHW,fcyx,nfhw"),
    convolution("linalg.conv_2d_nchw_fchw_q", "nfhwcyx", "ncHW,fcyx,,,nfhw").quantized(),
    convolution("linalg.conv_2d_ngchw_fgchw", "ngfhwcyx", "ngcHW,fgcyx,ngfhw"),
    convolution("linalg.conv_2d_ngchw_gfchw", "ngfhwcyx", "ngcHW,gfcyx,ngfhw"),
    convolution("linalg.conv_2d_ngchw_gfchw_q", "ngfhwcyx", "ngcHW,gfcyx,,,ngfhw").quantized(),
    convolution("linalg.conv_2d_nhwgc_gfhwc", "nhwgfyxc", "nHWgc,gfyxc,nhwgf"),
    convolution("linalg.conv_2d_nhwgc_gfhwc_q", "nhwgfyxc", "nHWgc,gfyxc,,,nhwgf").quantized(),
    convolution("linalg.conv_3d_ndhwc_dhwcf", "ndhwfzyxc", "nDHWc,zyxcf,ndhwf"),
    convolution("linalg.conv_3d_ndhwc_dhwcf_q", "ndhwfzyxc", "nDHWc,zyxcf,,,ndhwf").quantized(),
    convolution("linalg.conv_3d_ncdhw_fcdhw", "nfdhwczyx", "ncDHW,fczyx,nfdhw"),
    convolution("linalg.depthwise_conv_1d_nwc_wc", "nwcx", "nWc,xc,nwc"),
    convolution("linalg.depthwise_conv_1d_ncw_cw", "nwcx", "ncW,cx,ncw"),
    convolution("linalg.depthwise_conv_1d_nwc_wcm", "nwcmx", "nWc,xcm,nwcm"),
    convolution("linalg.depthwise_conv_2d_nhwc_hwc", "nhwcyx", "nHWc,yxc,nhwc"),
    convolution("linalg.depthwise_conv_2d_nhwc_hwc_q", "nhwcyx", "nHWc,yxc,,,nhwc").quantized(),
    convolution("linalg.depthwise_conv_2d_nchw_chw", "nhwcyx", "ncHW,cyx,nchw"),
    convolution("linalg.depthwise_conv_2d_nhwc_hwcm", "nhwcmyx", "nHWc,yxcm,nhwcm"),
    convolution("linalg.depthwise_conv_2d_nhwc_hwcm_q", "nhwcmyx", "nHWc,yxcm,,,nhwcm").quantized(),
    convolution("linalg.depthwise_conv_3d_ndhwc_dhwc", "ndhwzyxc", "nDHWc,zyxc,ndhwc"),
    convolution("linalg.depthwise_conv_3d_ncdhw_cdhw", "ndhwzyxc", "ncDHW,czyx,ncdhw"),
    convolution("linalg.depthwise_conv_3d_ndhwc_dhwcm", "ndhwmzyxc", "nDHWc,zyxcm,ndhwcm"),
    pooling("linalg.pooling_nwc_sum", "nwcx", "nWc,x,nwc", Add),
    pooling("linalg.pooling_nwc_max", "nwcx", "nWc,x,nwc", MaxSigned),
    pooling("linalg.pooling_nwc_min", "nwcx", "nWc,x,nwc", MinSigned),
    pooling("linalg.pooling_nwc_max_unsigned", "nwcx", "nWc,x,nwc", MaxUnsigned),
    pooling("linalg.pooling_nwc_min_unsigned", "nwcx", "nWc,x,nwc", MinUnsigned),
    pooling("linalg.pooling_ncw_sum", "ncwx", "ncW,x,ncw", Add),
    pooling("linalg.pooling_ncw_max", "ncwx", "ncW,x,ncw", MaxSigned),
    pooling("linalg.pooling_nhwc_sum", "nhwcyx", "nHWc,yx,nhwc", Add),
    pooling("linalg.pooling_nhwc_max", "nhwcyx", "nHWc,yx,nhwc", MaxSigned),
    pooling("linalg.pooling_nhwc_min", "nhwcyx", "nHWc,yx,nhwc", MinSigned),
    pooling("linalg.pooling_nhwc_max_unsigned", "nhwcyx", "nHWc,yx,nhwc", MaxUnsigned),
    pooling("linalg.pooling_nhwc_min_unsigned", "nhwcyx", "nHWc,yx,nhwc", MinUnsigned),
    pooling("linalg.pooling_nchw_sum", "nchwyx", "ncHW,yx,nchw", Add),
    pooling("linalg.pooling_nchw_max", "nchwyx", "ncHW,yx,nchw", MaxSigned),
    pooling("linalg.pooling_ndhwc_sum", "ndhwczyx", "nDHWc,zyx,ndhwc", Add),
    pooling("linalg.pooling_ndhwc_max", "ndhwczyx", "nDHWc,zyx,ndhwc", MaxSigned),
    pooling("linalg.pooling_ndhwc_min", "ndhwczyx", "nDHWc,zyx,ndhwc", MinSigned),
    Row { payload: Payload::Random, ..product("linalg.fill_rng_2d", "mn", ",,,mn", "Fills with pseudo-random numbers") },
];

const fn elementwise(name: &'static str, function: Function, summary: &'static str) -> Row {
    let indexing = Indexing::Elementwise { inputs: function.arity() };
    Row { name, summary, indexing, payload: Payload::Apply(function) }
}

const fn product(
    name: &'static str,
    loops: &'static str,
    operands: &'static str,
    summary: &'static str,
) -> Row {
    let indexing = Indexing::Fixed(Subscripts { loops, operands });
    Row { name, summary, indexing, payload: Payload::Product }
}

const fn convolution(name: &'static str, loops: &'static str, operands: &'static str) -> Row {
    let indexing = Indexing::Windowed(Subscripts { loops, operands });
    Row {
        name,
        summary: "A convolution, with the layouts that its name spells",
        indexing,
        payload: Payload::Product,
    }
}

const fn pooling(name: &'static str, loops: &'static str, operands: &'static str, combine: Function) -> Row {
    let summary = "Combines the elements in each window, whose shape is that of the second input";
    Row { summary, payload: Payload::Pool(combine), ..convolution(name, loops, operands) }
}

impl Row {
    /// With two more inputs, the zero points, which are subtracted from the factors.
    const fn quantized(self) -> Self {
        Self { payload: Payload::QuantizedProduct, ..self }
    }
}
