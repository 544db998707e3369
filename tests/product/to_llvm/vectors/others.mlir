memref.global @tens : memref<8xi32> = dense<[0, 10, 20, 30, 40, 50, 60, 70]>
memref.global @flags : memref<4xi1> = dense<[true, false, true, true]>

func.func @memory(%tens: memref<8xi32>, %mask: vector<4xi1>, %at: vector<2x2xi32>, %one: index) {
  %nines = arith.constant dense<9> : vector<4xi32>
  %masked = vector.maskedload %tens[%one], %mask, %nines : memref<8xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.print %masked : vector<4xi32> // PRINTS ( 10, 9, 30, 40 )
  %expanded = vector.expandload %tens[%one], %mask, %nines : memref<8xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.print %expanded : vector<4xi32> // PRINTS ( 10, 9, 20, 30 )
  %square = vector.shape_cast %mask : vector<4xi1> to vector<2x2xi1>
  %gathered = vector.gather %tens[%one][%at], %square, %at : memref<8xi32>, vector<2x2xi32>, vector<2x2xi1>, vector<2x2xi32> into vector<2x2xi32>
  vector.print %gathered : vector<2x2xi32> // PRINTS ( ( 70, 5 ), ( 0, 50 ) )
  vector.scatter %tens[%one][%at], %square, %at : memref<8xi32>, vector<2x2xi32>, vector<2x2xi1>, vector<2x2xi32>
  vector.compressstore %tens[%one], %mask, %expanded : memref<8xi32>, vector<4xi1>, vector<4xi32>
  %zero = arith.constant 0 : index
  %all = vector.load %tens[%zero] : memref<8xi32>, vector<8xi32>
  vector.print %all : vector<8xi32> // PRINTS ( -1, 10, 20, 30, 40, 4, 60, 6 )

  %padding = arith.constant 7 : i32
  %single = vector.transfer_read %tens[%one], %padding : memref<8xi32>, vector<i32>
  vector.print %single : vector<i32> // PRINTS ( 10 )
  %repeated = vector.transfer_read %tens[%one], %padding {permutation_map = affine_map<(d0) -> (0, 0)>, in_bounds = [true, true]} : memref<8xi32>, vector<2x2xi32>
  vector.print %repeated : vector<2x2xi32> // PRINTS ( ( 10, 10 ), ( 10, 10 ) )

  // A memref has a byte for each flag, and a vector a bit.
  %flags = memref.get_global @flags : memref<4xi1>
  %false = arith.constant false
  %bits = vector.transfer_read %flags[%one], %false : memref<4xi1>, vector<4xi1>
  vector.print %bits : vector<4xi1> // PRINTS ( 0, 1, 1, 0 )
  return
}

// The stack would not hold a buffer for each iteration.
func.func @in_loops(%count: index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %padding = arith.constant 0 : i32
  %ones = arith.constant dense<1> : vector<4x16xi32>
  %grid = memref.alloca() : memref<4x16xi32>
  vector.transfer_write %ones, %grid[%zero, %zero] : vector<4x16xi32>, memref<4x16xi32>
  scf.for %i = %zero to %count step %one {
    %old = vector.transfer_read %grid[%zero, %zero], %padding : memref<4x16xi32>, vector<4x16xi32>
    %new = arith.addi %old, %ones : vector<4x16xi32>
    vector.transfer_write %new, %grid[%zero, %zero] : vector<4x16xi32>, memref<4x16xi32>
  }
  scf.parallel (%i) = (%zero) to (%count) step (%one) {
    %old = vector.transfer_read %grid[%zero, %zero], %padding : memref<4x16xi32>, vector<4x16xi32>
    %first = vector.extract %old[3, 15] : i32 from vector<4x16xi32>
    %is_last = arith.cmpi eq, %i, %one : index
    scf.if %is_last {
      vector.print %first : i32 // PRINTS 100001
    }
  }
  return
}

func.func @numbers(%grid: vector<2x2xf32>, %mask: vector<2xi1>, %one: index) {
  %fused = vector.fma %grid, %grid, %grid : vector<2x2xf32>
  vector.print %fused : vector<2x2xf32> // PRINTS ( ( 2, 6 ), ( 12, 20 ) )
  %bits = vector.bitcast %grid : vector<2x2xf32> to vector<2x4xi16>
  vector.print %bits : vector<2x4xi16> // PRINTS ( ( 0, 16256, 0, 16384 ), ( 0, 16448, 0, 16512 ) )
  %parts:4 = vector.to_elements %grid : vector<2x2xf32>
  %turned = vector.from_elements %parts#3, %parts#0, %parts#2, %parts#1 : vector<2x2xf32>
  vector.print %turned : vector<2x2xf32> // PRINTS ( ( 4, 1 ), ( 3, 2 ) )
  %picked = vector.extract %grid[1, %one] : f32 from vector<2x2xf32>
  %changed = vector.insert %picked, %grid[0, %one] : f32 into vector<2x2xf32>
  vector.print %changed : vector<2x2xf32> // PRINTS ( ( 1, 4 ), ( 3, 4 ) )
  %row = vector.extract %grid[1] : vector<2xf32> from vector<2x2xf32>
  %scaled = vector.outerproduct %row, %picked : vector<2xf32>, f32
  vector.print %scaled : vector<2xf32> // PRINTS ( 12, 16 )
  %product = vector.mask %mask { vector.reduction <mul>, %row, %picked : vector<2xf32> into f32 } : vector<2xi1> -> f32
  vector.print %product : f32 // PRINTS 16
  %steps = vector.step : vector<3xindex>
  vector.print %steps : vector<3xindex> // PRINTS ( 0, 1, 2 )
  %odd = arith.constant dense<[-8, 7, -1]> : vector<3xi4>
  vector.print %odd : vector<3xi4> // PRINTS ( -8, 7, -1 )
  %byte = arith.constant dense<200> : vector<1xui8>
  vector.print %byte : vector<1xui8> // PRINTS ( 200 )
  %half = arith.truncf %picked : f32 to bf16
  vector.print %half : bf16 punctuation <comma> // PRINTS 4,
  vector.print str "done\n" // PRINTS done
  return
}

func.func @main() {
  %one = arith.constant 1 : index
  %tens = memref.get_global @tens : memref<8xi32>
  %mask = arith.constant dense<[true, false, true, true]> : vector<4xi1>
  %at = arith.constant dense<[[6, 5], [-1, 4]]> : vector<2x2xi32>
  call @memory(%tens, %mask, %at, %one) : (memref<8xi32>, vector<4xi1>, vector<2x2xi32>, index) -> ()
  %count = arith.constant 100000 : index
  call @in_loops(%count) : (index) -> ()
  %grid = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : vector<2x2xf32>
  %second = arith.constant dense<[false, true]> : vector<2xi1>
  call @numbers(%grid, %second, %one) : (vector<2x2xf32>, vector<2xi1>, index) -> ()
  return
}
