// RUN:
func.func @all(%a: index, %b: index, %i: i8) {
  index.add %a, %b
  index.sub %a, %b
  index.mul %a, %b
  index.divs %a, %b
  index.divu %a, %b
  index.ceildivs %a, %b
  index.ceildivu %a, %b
  index.floordivs %a, %b
  index.rems %a, %b
  index.remu %a, %b
  index.maxs %a, %b
  index.maxu %a, %b
  index.mins %a, %b
  index.minu %a, %b
  index.shl %a, %b
  index.shrs %a, %b
  index.shru %a, %b
  index.and %a, %b
  index.or %a, %b
  index.xor %a, %b
  index.cmp uge(%a, %b) {toy.note}
  index.casts %a : index to i8
  index.castu %i : i8 to index
  index.sizeof
  index.constant -3
  index.bool.constant false
  return
}
