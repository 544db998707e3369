// A transformer-like model of 2 layers, from `cargo run --example model`.

func.func private @layer0(%input: tensor<8x16xf32>) -> tensor<8x16xf32> {
  %zero = arith.constant 0.0 : f32
  %lowest = arith.constant 0xFF800000 : f32
  %0 = tensor.empty() : tensor<8xf32>
  %1 = linalg.fill ins(%zero : f32) outs(%0 : tensor<8xf32>) -> tensor<8xf32>
  %2 = linalg.generic {indexing_maps = [affine_map<(t, w) -> (t, w)>, affine_map<(t, w) -> (t, w)>, affine_map<(t, w) -> (t)>], iterator_types = ["parallel", "reduction"]}
      ins(%input, %input : tensor<8x16xf32>, tensor<8x16xf32>) outs(%1 : tensor<8xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %p = arith.mulf %a, %b : f32
    %y = arith.addf %out, %p : f32
    linalg.yield %y : f32
  } -> tensor<8xf32>
  %3 = tensor.empty() : tensor<8xf32>
  %4 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%2 : tensor<8xf32>) outs(%3 : tensor<8xf32>) {
  ^bb0(%a: f32, %out: f32):
    %b = arith.constant 1.600000e1 : f32
    %y = arith.divf %a, %b : f32
    linalg.yield %y : f32
  } -> tensor<8xf32>
  %5 = tensor.empty() : tensor<8xf32>
  %6 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%4 : tensor<8xf32>) outs(%5 : tensor<8xf32>) {
  ^bb0(%a: f32, %out: f32):
    %b = arith.constant 1.000000e-5 : f32
    %y = arith.addf %a, %b : f32
    linalg.yield %y : f32
  } -> tensor<8xf32>
  %7 = tensor.empty() : tensor<8xf32>
  %8 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%6 : tensor<8xf32>) outs(%7 : tensor<8xf32>) {
  ^bb0(%a: f32, %out: f32):
    %y = math.rsqrt %a : f32
    linalg.yield %y : f32
  } -> tensor<8xf32>
  %9 = tensor.empty() : tensor<8x16xf32>
  %10 = linalg.generic {indexing_maps = [affine_map<(t, w) -> (t, w)>, affine_map<(t, w) -> (t)>, affine_map<(t, w) -> (t, w)>], iterator_types = ["parallel", "parallel"]}
      ins(%input, %8 : tensor<8x16xf32>, tensor<8xf32>) outs(%9 : tensor<8x16xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %y = arith.mulf %a, %b : f32
    linalg.yield %y : f32
  } -> tensor<8x16xf32>
  %11 = tensor.empty() : tensor<16x48xf32>
  %12 = linalg.generic {indexing_maps = [affine_map<(r, c) -> (r, c)>], iterator_types = ["parallel", "parallel"]}
      outs(%11 : tensor<16x48xf32>) {
  ^bb0(%out: f32):
    %row = linalg.index 0 : index
    %column = linalg.index 1 : index
    %seed = arith.constant 3 : index
    %three = arith.constant 3 : index
    %i = arith.addi %row, %seed : index
    %j = arith.addi %column, %three : index
    %product = arith.muli %i, %j : index
    %whole = arith.index_cast %product : index to i32
    %angle = arith.sitofp %whole : i32 to f32
    %y = math.sin %angle : f32
    linalg.yield %y : f32
  } -> tensor<16x48xf32>
  %13 = tensor.empty() : tensor<16x48xf32>
  %14 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%12 : tensor<16x48xf32>) outs(%13 : tensor<16x48xf32>) {
  ^bb0(%a: f32, %out: f32):
    %b = arith.constant 2.500000e-1 : f32
    %y = arith.mulf %a, %b : f32
    linalg.yield %y : f32
  } -> tensor<16x48xf32>
  %15 = tensor.empty() : tensor<8x48xf32>
  %16 = linalg.fill ins(%zero : f32) outs(%15 : tensor<8x48xf32>) -> tensor<8x48xf32>
  %17 = linalg.matmul ins(%10, %14 : tensor<8x16xf32>, tensor<16x48xf32>) outs(%16 : tensor<8x48xf32>) -> tensor<8x48xf32>
  %18 = tensor.extract_slice %17[0, 0] [8, 16] [1, 1] : tensor<8x48xf32> to tensor<8x16xf32>
  %19 = tensor.expand_shape %18 [[0], [1, 2]] output_shape [8, 2, 8] : tensor<8x16xf32> into tensor<8x2x8xf32>
  %20 = tensor.extract_slice %17[0, 16] [8, 16] [1, 1] : tensor<8x48xf32> to tensor<8x16xf32>
  %21 = tensor.expand_shape %20 [[0], [1, 2]] output_shape [8, 2, 8] : tensor<8x16xf32> into tensor<8x2x8xf32>
  %22 = tensor.extract_slice %17[0, 32] [8, 16] [1, 1] : tensor<8x48xf32> to tensor<8x16xf32>
  %23 = tensor.expand_shape %22 [[0], [1, 2]] output_shape [8, 2, 8] : tensor<8x16xf32> into tensor<8x2x8xf32>
  %24 = tensor.empty() : tensor<2x8x8xf32>
  %25 = linalg.fill ins(%zero : f32) outs(%24 : tensor<2x8x8xf32>) -> tensor<2x8x8xf32>
  %26 = linalg.generic {indexing_maps = [affine_map<(h, t, s, d) -> (t, h, d)>, affine_map<(h, t, s, d) -> (s, h, d)>, affine_map<(h, t, s, d) -> (h, t, s)>], iterator_types = ["parallel", "parallel", "parallel", "reduction"]}
      ins(%19, %21 : tensor<8x2x8xf32>, tensor<8x2x8xf32>) outs(%25 : tensor<2x8x8xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %p = arith.mulf %a, %b : f32
    %y = arith.addf %out, %p : f32
    linalg.yield %y : f32
  } -> tensor<2x8x8xf32>
  %27 = tensor.empty() : tensor<2x8x8xf32>
  %28 = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>, affine_map<(i, j, k) -> (i, j, k)>], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%26 : tensor<2x8x8xf32>) outs(%27 : tensor<2x8x8xf32>) {
  ^bb0(%a: f32, %out: f32):
    %b = arith.constant 2.828427e0 : f32
    %y = arith.divf %a, %b : f32
    linalg.yield %y : f32
  } -> tensor<2x8x8xf32>
  %29 = tensor.empty() : tensor<2x8xf32>
  %30 = linalg.fill ins(%lowest : f32) outs(%29 : tensor<2x8xf32>) -> tensor<2x8xf32>
  %31 = linalg.generic {indexing_maps = [affine_map<(h, t, s) -> (h, t, s)>, affine_map<(h, t, s) -> (h, t)>], iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%28 : tensor<2x8x8xf32>) outs(%30 : tensor<2x8xf32>) {
  ^bb0(%a: f32, %out: f32):
    %y = arith.maximumf %out, %a : f32
    linalg.yield %y : f32
  } -> tensor<2x8xf32>
  %32 = tensor.empty() : tensor<2x8x8xf32>
  %33 = linalg.generic {indexing_maps = [affine_map<(h, t, s) -> (h, t, s)>, affine_map<(h, t, s) -> (h, t)>, affine_map<(h, t, s) -> (h, t, s)>], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%28, %31 : tensor<2x8x8xf32>, tensor<2x8xf32>) outs(%32 : tensor<2x8x8xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %y = arith.subf %a, %b : f32
    linalg.yield %y : f32
  } -> tensor<2x8x8xf32>
  %34 = tensor.empty() : tensor<2x8x8xf32>
  %35 = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>, affine_map<(i, j, k) -> (i, j, k)>], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%33 : tensor<2x8x8xf32>) outs(%34 : tensor<2x8x8xf32>) {
  ^bb0(%a: f32, %out: f32):
    %y = math.exp %a : f32
    linalg.yield %y : f32
  } -> tensor<2x8x8xf32>
  %36 = tensor.empty() : tensor<2x8xf32>
  %37 = linalg.fill ins(%zero : f32) outs(%36 : tensor<2x8xf32>) -> tensor<2x8xf32>
  %38 = linalg.generic {indexing_maps = [affine_map<(h, t, s) -> (h, t, s)>, affine_map<(h, t, s) -> (h, t)>], iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%35 : tensor<2x8x8xf32>) outs(%37 : tensor<2x8xf32>) {
  ^bb0(%a: f32, %out: f32):
    %y = arith.addf %out, %a : f32
    linalg.yield %y : f32
  } -> tensor<2x8xf32>
  %39 = tensor.empty() : tensor<2x8x8xf32>
  %40 = linalg.generic {indexing_maps = [affine_map<(h, t, s) -> (h, t, s)>, affine_map<(h, t, s) -> (h, t)>, affine_map<(h, t, s) -> (h, t, s)>], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%35, %38 : tensor<2x8x8xf32>, tensor<2x8xf32>) outs(%39 : tensor<2x8x8xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %y = arith.divf %a, %b : f32
    linalg.yield %y : f32
  } -> tensor<2x8x8xf32>
  %41 = tensor.empty() : tensor<8x2x8xf32>
  %42 = linalg.fill ins(%zero : f32) outs(%41 : tensor<8x2x8xf32>) -> tensor<8x2x8xf32>
  %43 = linalg.generic {indexing_maps = [affine_map<(t, h, d, s) -> (h, t, s)>, affine_map<(t, h, d, s) -> (s, h, d)>, affine_map<(t, h, d, s) -> (t, h, d)>], iterator_types = ["parallel", "parallel", "parallel", "reduction"]}
      ins(%40, %23 : tensor<2x8x8xf32>, tensor<8x2x8xf32>) outs(%42 : tensor<8x2x8xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %p = arith.mulf %a, %b : f32
    %y = arith.addf %out, %p : f32
    linalg.yield %y : f32
  } -> tensor<8x2x8xf32>
  %44 = tensor.collapse_shape %43 [[0], [1, 2]] : tensor<8x2x8xf32> into tensor<8x16xf32>
  %45 = tensor.empty() : tensor<16x16xf32>
  %46 = linalg.generic {indexing_maps = [affine_map<(r, c) -> (r, c)>], iterator_types = ["parallel", "parallel"]}
      outs(%45 : tensor<16x16xf32>) {
  ^bb0(%out: f32):
    %row = linalg.index 0 : index
    %column = linalg.index 1 : index
    %seed = arith.constant 4 : index
    %three = arith.constant 3 : index
    %i = arith.addi %row, %seed : index
    %j = arith.addi %column, %three : index
    %product = arith.muli %i, %j : index
    %whole = arith.index_cast %product : index to i32
    %angle = arith.sitofp %whole : i32 to f32
    %y = math.sin %angle : f32
    linalg.yield %y : f32
  } -> tensor<16x16xf32>
  %47 = tensor.empty() : tensor<16x16xf32>
  %48 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%46 : tensor<16x16xf32>) outs(%47 : tensor<16x16xf32>) {
  ^bb0(%a: f32, %out: f32):
    %b = arith.constant 2.500000e-1 : f32
    %y = arith.mulf %a, %b : f32
    linalg.yield %y : f32
  } -> tensor<16x16xf32>
  %49 = tensor.empty() : tensor<8x16xf32>
  %50 = linalg.fill ins(%zero : f32) outs(%49 : tensor<8x16xf32>) -> tensor<8x16xf32>
  %51 = linalg.matmul ins(%44, %48 : tensor<8x16xf32>, tensor<16x16xf32>) outs(%50 : tensor<8x16xf32>) -> tensor<8x16xf32>
  %52 = tensor.empty() : tensor<8x16xf32>
  %53 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%input, %51 : tensor<8x16xf32>, tensor<8x16xf32>) outs(%52 : tensor<8x16xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %y = arith.addf %a, %b : f32
    linalg.yield %y : f32
  } -> tensor<8x16xf32>
  %54 = tensor.empty() : tensor<8xf32>
  %55 = linalg.fill ins(%zero : f32) outs(%54 : tensor<8xf32>) -> tensor<8xf32>
  %56 = linalg.generic {indexing_maps = [affine_map<(t, w) -> (t, w)>, affine_map<(t, w) -> (t, w)>, affine_map<(t, w) -> (t)>], iterator_types = ["parallel", "reduction"]}
      ins(%53, %53 : tensor<8x16xf32>, tensor<8x16xf32>) outs(%55 : tensor<8xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %p = arith.mulf %a, %b : f32
    %y = arith.addf %out, %p : f32
    linalg.yield %y : f32
  } -> tensor<8xf32>
  %57 = tensor.empty() : tensor<8xf32>
  %58 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%56 : tensor<8xf32>) outs(%57 : tensor<8xf32>) {
  ^bb0(%a: f32, %out: f32):
    %b = arith.constant 1.600000e1 : f32
    %y = arith.divf %a, %b : f32
    linalg.yield %y : f32
  } -> tensor<8xf32>
  %59 = tensor.empty() : tensor<8xf32>
  %60 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%58 : tensor<8xf32>) outs(%59 : tensor<8xf32>) {
  ^bb0(%a: f32, %out: f32):
    %b = arith.constant 1.000000e-5 : f32
    %y = arith.addf %a, %b : f32
    linalg.yield %y : f32
  } -> tensor<8xf32>
  %61 = tensor.empty() : tensor<8xf32>
  %62 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%60 : tensor<8xf32>) outs(%61 : tensor<8xf32>) {
  ^bb0(%a: f32, %out: f32):
    %y = math.rsqrt %a : f32
    linalg.yield %y : f32
  } -> tensor<8xf32>
  %63 = tensor.empty() : tensor<8x16xf32>
  %64 = linalg.generic {indexing_maps = [affine_map<(t, w) -> (t, w)>, affine_map<(t, w) -> (t)>, affine_map<(t, w) -> (t, w)>], iterator_types = ["parallel", "parallel"]}
      ins(%53, %62 : tensor<8x16xf32>, tensor<8xf32>) outs(%63 : tensor<8x16xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %y = arith.mulf %a, %b : f32
    linalg.yield %y : f32
  } -> tensor<8x16xf32>
  %65 = tensor.empty() : tensor<16x40xf32>
  %66 = linalg.generic {indexing_maps = [affine_map<(r, c) -> (r, c)>], iterator_types = ["parallel", "parallel"]}
      outs(%65 : tensor<16x40xf32>) {
  ^bb0(%out: f32):
    %row = linalg.index 0 : index
    %column = linalg.index 1 : index
    %seed = arith.constant 5 : index
    %three = arith.constant 3 : index
    %i = arith.addi %row, %seed : index
    %j = arith.addi %column, %three : index
    %product = arith.muli %i, %j : index
    %whole = arith.index_cast %product : index to i32
    %angle = arith.sitofp %whole : i32 to f32
    %y = math.sin %angle : f32
    linalg.yield %y : f32
  } -> tensor<16x40xf32>
  %67 = tensor.empty() : tensor<16x40xf32>
  %68 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%66 : tensor<16x40xf32>) outs(%67 : tensor<16x40xf32>) {
  ^bb0(%a: f32, %out: f32):
    %b = arith.constant 2.500000e-1 : f32
    %y = arith.mulf %a, %b : f32
    linalg.yield %y : f32
  } -> tensor<16x40xf32>
  %69 = tensor.empty() : tensor<8x40xf32>
  %70 = linalg.fill ins(%zero : f32) outs(%69 : tensor<8x40xf32>) -> tensor<8x40xf32>
  %71 = linalg.matmul ins(%64, %68 : tensor<8x16xf32>, tensor<16x40xf32>) outs(%70 : tensor<8x40xf32>) -> tensor<8x40xf32>
  %72 = tensor.empty() : tensor<16x40xf32>
  %73 = linalg.generic {indexing_maps = [affine_map<(r, c) -> (r, c)>], iterator_types = ["parallel", "parallel"]}
      outs(%72 : tensor<16x40xf32>) {
  ^bb0(%out: f32):
    %row = linalg.index 0 : index
    %column = linalg.index 1 : index
    %seed = arith.constant 6 : index
    %three = arith.constant 3 : index
    %i = arith.addi %row, %seed : index
    %j = arith.addi %column, %three : index
    %product = arith.muli %i, %j : index
    %whole = arith.index_cast %product : index to i32
    %angle = arith.sitofp %whole : i32 to f32
    %y = math.sin %angle : f32
    linalg.yield %y : f32
  } -> tensor<16x40xf32>
  %74 = tensor.empty() : tensor<16x40xf32>
  %75 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%73 : tensor<16x40xf32>) outs(%74 : tensor<16x40xf32>) {
  ^bb0(%a: f32, %out: f32):
    %b = arith.constant 2.500000e-1 : f32
    %y = arith.mulf %a, %b : f32
    linalg.yield %y : f32
  } -> tensor<16x40xf32>
  %76 = tensor.empty() : tensor<8x40xf32>
  %77 = linalg.fill ins(%zero : f32) outs(%76 : tensor<8x40xf32>) -> tensor<8x40xf32>
  %78 = linalg.matmul ins(%64, %75 : tensor<8x16xf32>, tensor<16x40xf32>) outs(%77 : tensor<8x40xf32>) -> tensor<8x40xf32>
  %79 = tensor.empty() : tensor<8x40xf32>
  %80 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%71 : tensor<8x40xf32>) outs(%79 : tensor<8x40xf32>) {
  ^bb0(%a: f32, %out: f32):
    %y = arith.negf %a : f32
    linalg.yield %y : f32
  } -> tensor<8x40xf32>
  %81 = tensor.empty() : tensor<8x40xf32>
  %82 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%80 : tensor<8x40xf32>) outs(%81 : tensor<8x40xf32>) {
  ^bb0(%a: f32, %out: f32):
    %y = math.exp %a : f32
    linalg.yield %y : f32
  } -> tensor<8x40xf32>
  %83 = tensor.empty() : tensor<8x40xf32>
  %84 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%82 : tensor<8x40xf32>) outs(%83 : tensor<8x40xf32>) {
  ^bb0(%a: f32, %out: f32):
    %b = arith.constant 1.000000e0 : f32
    %y = arith.addf %a, %b : f32
    linalg.yield %y : f32
  } -> tensor<8x40xf32>
  %85 = tensor.empty() : tensor<8x40xf32>
  %86 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%71, %84 : tensor<8x40xf32>, tensor<8x40xf32>) outs(%85 : tensor<8x40xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %y = arith.divf %a, %b : f32
    linalg.yield %y : f32
  } -> tensor<8x40xf32>
  %87 = tensor.empty() : tensor<8x40xf32>
  %88 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%86, %78 : tensor<8x40xf32>, tensor<8x40xf32>) outs(%87 : tensor<8x40xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %y = arith.mulf %a, %b : f32
    linalg.yield %y : f32
  } -> tensor<8x40xf32>
  %89 = tensor.empty() : tensor<40x16xf32>
  %90 = linalg.generic {indexing_maps = [affine_map<(r, c) -> (r, c)>], iterator_types = ["parallel", "parallel"]}
      outs(%89 : tensor<40x16xf32>) {
  ^bb0(%out: f32):
    %row = linalg.index 0 : index
    %column = linalg.index 1 : index
    %seed = arith.constant 7 : index
    %three = arith.constant 3 : index
    %i = arith.addi %row, %seed : index
    %j = arith.addi %column, %three : index
    %product = arith.muli %i, %j : index
    %whole = arith.index_cast %product : index to i32
    %angle = arith.sitofp %whole : i32 to f32
    %y = math.sin %angle : f32
    linalg.yield %y : f32
  } -> tensor<40x16xf32>
  %91 = tensor.empty() : tensor<40x16xf32>
  %92 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%90 : tensor<40x16xf32>) outs(%91 : tensor<40x16xf32>) {
  ^bb0(%a: f32, %out: f32):
    %b = arith.constant 2.500000e-1 : f32
    %y = arith.mulf %a, %b : f32
    linalg.yield %y : f32
  } -> tensor<40x16xf32>
  %93 = tensor.empty() : tensor<8x16xf32>
  %94 = linalg.fill ins(%zero : f32) outs(%93 : tensor<8x16xf32>) -> tensor<8x16xf32>
  %95 = linalg.matmul ins(%88, %92 : tensor<8x40xf32>, tensor<40x16xf32>) outs(%94 : tensor<8x16xf32>) -> tensor<8x16xf32>
  %96 = tensor.empty() : tensor<8x16xf32>
  %97 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%53, %95 : tensor<8x16xf32>, tensor<8x16xf32>) outs(%96 : tensor<8x16xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %y = arith.addf %a, %b : f32
    linalg.yield %y : f32
  } -> tensor<8x16xf32>
  return %97 : tensor<8x16xf32>
}

func.func private @layer1(%input: tensor<8x16xf32>) -> tensor<8x16xf32> {
  %zero = arith.constant 0.0 : f32
  %lowest = arith.constant 0xFF800000 : f32
  %0 = tensor.empty() : tensor<8xf32>
  %1 = linalg.fill ins(%zero : f32) outs(%0 : tensor<8xf32>) -> tensor<8xf32>
  %2 = linalg.generic {indexing_maps = [affine_map<(t, w) -> (t, w)>, affine_map<(t, w) -> (t, w)>, affine_map<(t, w) -> (t)>], iterator_types = ["parallel", "reduction"]}
      ins(%input, %input : tensor<8x16xf32>, tensor<8x16xf32>) outs(%1 : tensor<8xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %p = arith.mulf %a, %b : f32
    %y = arith.addf %out, %p : f32
    linalg.yield %y : f32
  } -> tensor<8xf32>
  %3 = tensor.empty() : tensor<8xf32>
  %4 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%2 : tensor<8xf32>) outs(%3 : tensor<8xf32>) {
  ^bb0(%a: f32, %out: f32):
    %b = arith.constant 1.600000e1 : f32
    %y = arith.divf %a, %b : f32
    linalg.yield %y : f32
  } -> tensor<8xf32>
  %5 = tensor.empty() : tensor<8xf32>
  %6 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%4 : tensor<8xf32>) outs(%5 : tensor<8xf32>) {
  ^bb0(%a: f32, %out: f32):
    %b = arith.constant 1.000000e-5 : f32
    %y = arith.addf %a, %b : f32
    linalg.yield %y : f32
  } -> tensor<8xf32>
  %7 = tensor.empty() : tensor<8xf32>
  %8 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%6 : tensor<8xf32>) outs(%7 : tensor<8xf32>) {
  ^bb0(%a: f32, %out: f32):
    %y = math.rsqrt %a : f32
    linalg.yield %y : f32
  } -> tensor<8xf32>
  %9 = tensor.empty() : tensor<8x16xf32>
  %10 = linalg.generic {indexing_maps = [affine_map<(t, w) -> (t, w)>, affine_map<(t, w) -> (t)>, affine_map<(t, w) -> (t, w)>], iterator_types = ["parallel", "parallel"]}
      ins(%input, %8 : tensor<8x16xf32>, tensor<8xf32>) outs(%9 : tensor<8x16xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %y = arith.mulf %a, %b : f32
    linalg.yield %y : f32
  } -> tensor<8x16xf32>
  %11 = tensor.empty() : tensor<16x48xf32>
  %12 = linalg.generic {indexing_maps = [affine_map<(r, c) -> (r, c)>], iterator_types = ["parallel", "parallel"]}
      outs(%11 : tensor<16x48xf32>) {
  ^bb0(%out: f32):
    %row = linalg.index 0 : index
    %column = linalg.index 1 : index
    %seed = arith.constant 8 : index
    %three = arith.constant 3 : index
    %i = arith.addi %row, %seed : index
    %j = arith.addi %column, %three : index
    %product = arith.muli %i, %j : index
    %whole = arith.index_cast %product : index to i32
    %angle = arith.sitofp %whole : i32 to f32
    %y = math.sin %angle : f32
    linalg.yield %y : f32
  } -> tensor<16x48xf32>
  %13 = tensor.empty() : tensor<16x48xf32>
  %14 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%12 : tensor<16x48xf32>) outs(%13 : tensor<16x48xf32>) {
  ^bb0(%a: f32, %out: f32):
    %b = arith.constant 2.500000e-1 : f32
    %y = arith.mulf %a, %b : f32
    linalg.yield %y : f32
  } -> tensor<16x48xf32>
  %15 = tensor.empty() : tensor<8x48xf32>
  %16 = linalg.fill ins(%zero : f32) outs(%15 : tensor<8x48xf32>) -> tensor<8x48xf32>
  %17 = linalg.matmul ins(%10, %14 : tensor<8x16xf32>, tensor<16x48xf32>) outs(%16 : tensor<8x48xf32>) -> tensor<8x48xf32>
  %18 = tensor.extract_slice %17[0, 0] [8, 16] [1, 1] : tensor<8x48xf32> to tensor<8x16xf32>
  %19 = tensor.expand_shape %18 [[0], [1, 2]] output_shape [8, 2, 8] : tensor<8x16xf32> into tensor<8x2x8xf32>
  %20 = tensor.extract_slice %17[0, 16] [8, 16] [1, 1] : tensor<8x48xf32> to tensor<8x16xf32>
  %21 = tensor.expand_shape %20 [[0], [1, 2]] output_shape [8, 2, 8] : tensor<8x16xf32> into tensor<8x2x8xf32>
  %22 = tensor.extract_slice %17[0, 32] [8, 16] [1, 1] : tensor<8x48xf32> to tensor<8x16xf32>
  %23 = tensor.expand_shape %22 [[0], [1, 2]] output_shape [8, 2, 8] : tensor<8x16xf32> into tensor<8x2x8xf32>
  %24 = tensor.empty() : tensor<2x8x8xf32>
  %25 = linalg.fill ins(%zero : f32) outs(%24 : tensor<2x8x8xf32>) -> tensor<2x8x8xf32>
  %26 = linalg.generic {indexing_maps = [affine_map<(h, t, s, d) -> (t, h, d)>, affine_map<(h, t, s, d) -> (s, h, d)>, affine_map<(h, t, s, d) -> (h, t, s)>], iterator_types = ["parallel", "parallel", "parallel", "reduction"]}
      ins(%19, %21 : tensor<8x2x8xf32>, tensor<8x2x8xf32>) outs(%25 : tensor<2x8x8xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %p = arith.mulf %a, %b : f32
    %y = arith.addf %out, %p : f32
    linalg.yield %y : f32
  } -> tensor<2x8x8xf32>
  %27 = tensor.empty() : tensor<2x8x8xf32>
  %28 = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>, affine_map<(i, j, k) -> (i, j, k)>], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%26 : tensor<2x8x8xf32>) outs(%27 : tensor<2x8x8xf32>) {
  ^bb0(%a: f32, %out: f32):
    %b = arith.constant 2.828427e0 : f32
    %y = arith.divf %a, %b : f32
    linalg.yield %y : f32
  } -> tensor<2x8x8xf32>
  %29 = tensor.empty() : tensor<2x8xf32>
  %30 = linalg.fill ins(%lowest : f32) outs(%29 : tensor<2x8xf32>) -> tensor<2x8xf32>
  %31 = linalg.generic {indexing_maps = [affine_map<(h, t, s) -> (h, t, s)>, affine_map<(h, t, s) -> (h, t)>], iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%28 : tensor<2x8x8xf32>) outs(%30 : tensor<2x8xf32>) {
  ^bb0(%a: f32, %out: f32):
    %y = arith.maximumf %out, %a : f32
    linalg.yield %y : f32
  } -> tensor<2x8xf32>
  %32 = tensor.empty() : tensor<2x8x8xf32>
  %33 = linalg.generic {indexing_maps = [affine_map<(h, t, s) -> (h, t, s)>, affine_map<(h, t, s) -> (h, t)>, affine_map<(h, t, s) -> (h, t, s)>], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%28, %31 : tensor<2x8x8xf32>, tensor<2x8xf32>) outs(%32 : tensor<2x8x8xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %y = arith.subf %a, %b : f32
    linalg.yield %y : f32
  } -> tensor<2x8x8xf32>
  %34 = tensor.empty() : tensor<2x8x8xf32>
  %35 = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>, affine_map<(i, j, k) -> (i, j, k)>], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%33 : tensor<2x8x8xf32>) outs(%34 : tensor<2x8x8xf32>) {
  ^bb0(%a: f32, %out: f32):
    %y = math.exp %a : f32
    linalg.yield %y : f32
  } -> tensor<2x8x8xf32>
  %36 = tensor.empty() : tensor<2x8xf32>
  %37 = linalg.fill ins(%zero : f32) outs(%36 : tensor<2x8xf32>) -> tensor<2x8xf32>
  %38 = linalg.generic {indexing_maps = [affine_map<(h, t, s) -> (h, t, s)>, affine_map<(h, t, s) -> (h, t)>], iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%35 : tensor<2x8x8xf32>) outs(%37 : tensor<2x8xf32>) {
  ^bb0(%a: f32, %out: f32):
    %y = arith.addf %out, %a : f32
    linalg.yield %y : f32
  } -> tensor<2x8xf32>
  %39 = tensor.empty() : tensor<2x8x8xf32>
  %40 = linalg.generic {indexing_maps = [affine_map<(h, t, s) -> (h, t, s)>, affine_map<(h, t, s) -> (h, t)>, affine_map<(h, t, s) -> (h, t, s)>], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%35, %38 : tensor<2x8x8xf32>, tensor<2x8xf32>) outs(%39 : tensor<2x8x8xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %y = arith.divf %a, %b : f32
    linalg.yield %y : f32
  } -> tensor<2x8x8xf32>
  %41 = tensor.empty() : tensor<8x2x8xf32>
  %42 = linalg.fill ins(%zero : f32) outs(%41 : tensor<8x2x8xf32>) -> tensor<8x2x8xf32>
  %43 = linalg.generic {indexing_maps = [affine_map<(t, h, d, s) -> (h, t, s)>, affine_map<(t, h, d, s) -> (s, h, d)>, affine_map<(t, h, d, s) -> (t, h, d)>], iterator_types = ["parallel", "parallel", "parallel", "reduction"]}
      ins(%40, %23 : tensor<2x8x8xf32>, tensor<8x2x8xf32>) outs(%42 : tensor<8x2x8xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %p = arith.mulf %a, %b : f32
    %y = arith.addf %out, %p : f32
    linalg.yield %y : f32
  } -> tensor<8x2x8xf32>
  %44 = tensor.collapse_shape %43 [[0], [1, 2]] : tensor<8x2x8xf32> into tensor<8x16xf32>
  %45 = tensor.empty() : tensor<16x16xf32>
  %46 = linalg.generic {indexing_maps = [affine_map<(r, c) -> (r, c)>], iterator_types = ["parallel", "parallel"]}
      outs(%45 : tensor<16x16xf32>) {
  ^bb0(%out: f32):
    %row = linalg.index 0 : index
    %column = linalg.index 1 : index
    %seed = arith.constant 9 : index
    %three = arith.constant 3 : index
    %i = arith.addi %row, %seed : index
    %j = arith.addi %column, %three : index
    %product = arith.muli %i, %j : index
    %whole = arith.index_cast %product : index to i32
    %angle = arith.sitofp %whole : i32 to f32
    %y = math.sin %angle : f32
    linalg.yield %y : f32
  } -> tensor<16x16xf32>
  %47 = tensor.empty() : tensor<16x16xf32>
  %48 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%46 : tensor<16x16xf32>) outs(%47 : tensor<16x16xf32>) {
  ^bb0(%a: f32, %out: f32):
    %b = arith.constant 2.500000e-1 : f32
    %y = arith.mulf %a, %b : f32
    linalg.yield %y : f32
  } -> tensor<16x16xf32>
  %49 = tensor.empty() : tensor<8x16xf32>
  %50 = linalg.fill ins(%zero : f32) outs(%49 : tensor<8x16xf32>) -> tensor<8x16xf32>
  %51 = linalg.matmul ins(%44, %48 : tensor<8x16xf32>, tensor<16x16xf32>) outs(%50 : tensor<8x16xf32>) -> tensor<8x16xf32>
  %52 = tensor.empty() : tensor<8x16xf32>
  %53 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%input, %51 : tensor<8x16xf32>, tensor<8x16xf32>) outs(%52 : tensor<8x16xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %y = arith.addf %a, %b : f32
    linalg.yield %y : f32
  } -> tensor<8x16xf32>
  %54 = tensor.empty() : tensor<8xf32>
  %55 = linalg.fill ins(%zero : f32) outs(%54 : tensor<8xf32>) -> tensor<8xf32>
  %56 = linalg.generic {indexing_maps = [affine_map<(t, w) -> (t, w)>, affine_map<(t, w) -> (t, w)>, affine_map<(t, w) -> (t)>], iterator_types = ["parallel", "reduction"]}
      ins(%53, %53 : tensor<8x16xf32>, tensor<8x16xf32>) outs(%55 : tensor<8xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %p = arith.mulf %a, %b : f32
    %y = arith.addf %out, %p : f32
    linalg.yield %y : f32
  } -> tensor<8xf32>
  %57 = tensor.empty() : tensor<8xf32>
  %58 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%56 : tensor<8xf32>) outs(%57 : tensor<8xf32>) {
  ^bb0(%a: f32, %out: f32):
    %b = arith.constant 1.600000e1 : f32
    %y = arith.divf %a, %b : f32
    linalg.yield %y : f32
  } -> tensor<8xf32>
  %59 = tensor.empty() : tensor<8xf32>
  %60 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%58 : tensor<8xf32>) outs(%59 : tensor<8xf32>) {
  ^bb0(%a: f32, %out: f32):
    %b = arith.constant 1.000000e-5 : f32
    %y = arith.addf %a, %b : f32
    linalg.yield %y : f32
  } -> tensor<8xf32>
  %61 = tensor.empty() : tensor<8xf32>
  %62 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%60 : tensor<8xf32>) outs(%61 : tensor<8xf32>) {
  ^bb0(%a: f32, %out: f32):
    %y = math.rsqrt %a : f32
    linalg.yield %y : f32
  } -> tensor<8xf32>
  %63 = tensor.empty() : tensor<8x16xf32>
  %64 = linalg.generic {indexing_maps = [affine_map<(t, w) -> (t, w)>, affine_map<(t, w) -> (t)>, affine_map<(t, w) -> (t, w)>], iterator_types = ["parallel", "parallel"]}
      ins(%53, %62 : tensor<8x16xf32>, tensor<8xf32>) outs(%63 : tensor<8x16xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %y = arith.mulf %a, %b : f32
    linalg.yield %y : f32
  } -> tensor<8x16xf32>
  %65 = tensor.empty() : tensor<16x40xf32>
  %66 = linalg.generic {indexing_maps = [affine_map<(r, c) -> (r, c)>], iterator_types = ["parallel", "parallel"]}
      outs(%65 : tensor<16x40xf32>) {
  ^bb0(%out: f32):
    %row = linalg.index 0 : index
    %column = linalg.index 1 : index
    %seed = arith.constant 10 : index
    %three = arith.constant 3 : index
    %i = arith.addi %row, %seed : index
    %j = arith.addi %column, %three : index
    %product = arith.muli %i, %j : index
    %whole = arith.index_cast %product : index to i32
    %angle = arith.sitofp %whole : i32 to f32
    %y = math.sin %angle : f32
    linalg.yield %y : f32
  } -> tensor<16x40xf32>
  %67 = tensor.empty() : tensor<16x40xf32>
  %68 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%66 : tensor<16x40xf32>) outs(%67 : tensor<16x40xf32>) {
  ^bb0(%a: f32, %out: f32):
    %b = arith.constant 2.500000e-1 : f32
    %y = arith.mulf %a, %b : f32
    linalg.yield %y : f32
  } -> tensor<16x40xf32>
  %69 = tensor.empty() : tensor<8x40xf32>
  %70 = linalg.fill ins(%zero : f32) outs(%69 : tensor<8x40xf32>) -> tensor<8x40xf32>
  %71 = linalg.matmul ins(%64, %68 : tensor<8x16xf32>, tensor<16x40xf32>) outs(%70 : tensor<8x40xf32>) -> tensor<8x40xf32>
  %72 = tensor.empty() : tensor<16x40xf32>
  %73 = linalg.generic {indexing_maps = [affine_map<(r, c) -> (r, c)>], iterator_types = ["parallel", "parallel"]}
      outs(%72 : tensor<16x40xf32>) {
  ^bb0(%out: f32):
    %row = linalg.index 0 : index
    %column = linalg.index 1 : index
    %seed = arith.constant 11 : index
    %three = arith.constant 3 : index
    %i = arith.addi %row, %seed : index
    %j = arith.addi %column, %three : index
    %product = arith.muli %i, %j : index
    %whole = arith.index_cast %product : index to i32
    %angle = arith.sitofp %whole : i32 to f32
    %y = math.sin %angle : f32
    linalg.yield %y : f32
  } -> tensor<16x40xf32>
  %74 = tensor.empty() : tensor<16x40xf32>
  %75 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%73 : tensor<16x40xf32>) outs(%74 : tensor<16x40xf32>) {
  ^bb0(%a: f32, %out: f32):
    %b = arith.constant 2.500000e-1 : f32
    %y = arith.mulf %a, %b : f32
    linalg.yield %y : f32
  } -> tensor<16x40xf32>
  %76 = tensor.empty() : tensor<8x40xf32>
  %77 = linalg.fill ins(%zero : f32) outs(%76 : tensor<8x40xf32>) -> tensor<8x40xf32>
  %78 = linalg.matmul ins(%64, %75 : tensor<8x16xf32>, tensor<16x40xf32>) outs(%77 : tensor<8x40xf32>) -> tensor<8x40xf32>
  %79 = tensor.empty() : tensor<8x40xf32>
  %80 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%71 : tensor<8x40xf32>) outs(%79 : tensor<8x40xf32>) {
  ^bb0(%a: f32, %out: f32):
    %y = arith.negf %a : f32
    linalg.yield %y : f32
  } -> tensor<8x40xf32>
  %81 = tensor.empty() : tensor<8x40xf32>
  %82 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%80 : tensor<8x40xf32>) outs(%81 : tensor<8x40xf32>) {
  ^bb0(%a: f32, %out: f32):
    %y = math.exp %a : f32
    linalg.yield %y : f32
  } -> tensor<8x40xf32>
  %83 = tensor.empty() : tensor<8x40xf32>
  %84 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%82 : tensor<8x40xf32>) outs(%83 : tensor<8x40xf32>) {
  ^bb0(%a: f32, %out: f32):
    %b = arith.constant 1.000000e0 : f32
    %y = arith.addf %a, %b : f32
    linalg.yield %y : f32
  } -> tensor<8x40xf32>
  %85 = tensor.empty() : tensor<8x40xf32>
  %86 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%71, %84 : tensor<8x40xf32>, tensor<8x40xf32>) outs(%85 : tensor<8x40xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %y = arith.divf %a, %b : f32
    linalg.yield %y : f32
  } -> tensor<8x40xf32>
  %87 = tensor.empty() : tensor<8x40xf32>
  %88 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%86, %78 : tensor<8x40xf32>, tensor<8x40xf32>) outs(%87 : tensor<8x40xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %y = arith.mulf %a, %b : f32
    linalg.yield %y : f32
  } -> tensor<8x40xf32>
  %89 = tensor.empty() : tensor<40x16xf32>
  %90 = linalg.generic {indexing_maps = [affine_map<(r, c) -> (r, c)>], iterator_types = ["parallel", "parallel"]}
      outs(%89 : tensor<40x16xf32>) {
  ^bb0(%out: f32):
    %row = linalg.index 0 : index
    %column = linalg.index 1 : index
    %seed = arith.constant 12 : index
    %three = arith.constant 3 : index
    %i = arith.addi %row, %seed : index
    %j = arith.addi %column, %three : index
    %product = arith.muli %i, %j : index
    %whole = arith.index_cast %product : index to i32
    %angle = arith.sitofp %whole : i32 to f32
    %y = math.sin %angle : f32
    linalg.yield %y : f32
  } -> tensor<40x16xf32>
  %91 = tensor.empty() : tensor<40x16xf32>
  %92 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%90 : tensor<40x16xf32>) outs(%91 : tensor<40x16xf32>) {
  ^bb0(%a: f32, %out: f32):
    %b = arith.constant 2.500000e-1 : f32
    %y = arith.mulf %a, %b : f32
    linalg.yield %y : f32
  } -> tensor<40x16xf32>
  %93 = tensor.empty() : tensor<8x16xf32>
  %94 = linalg.fill ins(%zero : f32) outs(%93 : tensor<8x16xf32>) -> tensor<8x16xf32>
  %95 = linalg.matmul ins(%88, %92 : tensor<8x40xf32>, tensor<40x16xf32>) outs(%94 : tensor<8x16xf32>) -> tensor<8x16xf32>
  %96 = tensor.empty() : tensor<8x16xf32>
  %97 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%53, %95 : tensor<8x16xf32>, tensor<8x16xf32>) outs(%96 : tensor<8x16xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %y = arith.addf %a, %b : f32
    linalg.yield %y : f32
  } -> tensor<8x16xf32>
  return %97 : tensor<8x16xf32>
}

func.func @main() -> f32 {
  %zero = arith.constant 0.0 : f32
  %lowest = arith.constant 0xFF800000 : f32
  %0 = tensor.empty() : tensor<8x16xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(r, c) -> (r, c)>], iterator_types = ["parallel", "parallel"]}
      outs(%0 : tensor<8x16xf32>) {
  ^bb0(%out: f32):
    %row = linalg.index 0 : index
    %column = linalg.index 1 : index
    %seed = arith.constant 1 : index
    %three = arith.constant 3 : index
    %i = arith.addi %row, %seed : index
    %j = arith.addi %column, %three : index
    %product = arith.muli %i, %j : index
    %whole = arith.index_cast %product : index to i32
    %angle = arith.sitofp %whole : i32 to f32
    %y = math.sin %angle : f32
    linalg.yield %y : f32
  } -> tensor<8x16xf32>
  %2 = tensor.empty() : tensor<8x16xf32>
  %3 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%1 : tensor<8x16xf32>) outs(%2 : tensor<8x16xf32>) {
  ^bb0(%a: f32, %out: f32):
    %b = arith.constant 2.500000e-1 : f32
    %y = arith.mulf %a, %b : f32
    linalg.yield %y : f32
  } -> tensor<8x16xf32>
  %4 = call @layer0(%3) : (tensor<8x16xf32>) -> tensor<8x16xf32>
  %5 = call @layer1(%4) : (tensor<8x16xf32>) -> tensor<8x16xf32>
  %6 = tensor.empty() : tensor<8x16xf32>
  %7 = linalg.generic {indexing_maps = [affine_map<(r, c) -> (r, c)>], iterator_types = ["parallel", "parallel"]}
      outs(%6 : tensor<8x16xf32>) {
  ^bb0(%out: f32):
    %row = linalg.index 0 : index
    %column = linalg.index 1 : index
    %seed = arith.constant 2 : index
    %three = arith.constant 3 : index
    %i = arith.addi %row, %seed : index
    %j = arith.addi %column, %three : index
    %product = arith.muli %i, %j : index
    %whole = arith.index_cast %product : index to i32
    %angle = arith.sitofp %whole : i32 to f32
    %y = math.sin %angle : f32
    linalg.yield %y : f32
  } -> tensor<8x16xf32>
  %8 = tensor.empty() : tensor<8x16xf32>
  %9 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%7 : tensor<8x16xf32>) outs(%8 : tensor<8x16xf32>) {
  ^bb0(%a: f32, %out: f32):
    %b = arith.constant 2.500000e-1 : f32
    %y = arith.mulf %a, %b : f32
    linalg.yield %y : f32
  } -> tensor<8x16xf32>
  %10 = tensor.empty() : tensor<f32>
  %11 = linalg.fill ins(%zero : f32) outs(%10 : tensor<f32>) -> tensor<f32>
  %12 = linalg.generic {indexing_maps = [affine_map<(t, w) -> (t, w)>, affine_map<(t, w) -> (t, w)>, affine_map<(t, w) -> ()>], iterator_types = ["reduction", "reduction"]}
      ins(%5, %9 : tensor<8x16xf32>, tensor<8x16xf32>) outs(%11 : tensor<f32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %p = arith.mulf %a, %b : f32
    %y = arith.addf %out, %p : f32
    linalg.yield %y : f32
  } -> tensor<f32>
  %13 = tensor.extract %12[] : tensor<f32>
  return %13 : f32
}
