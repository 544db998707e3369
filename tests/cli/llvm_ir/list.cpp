// A program for the round trip through LLVM IR: recursive types, virtual calls, exceptions and loops.
extern "C" int printf(const char *, ...);

namespace {

struct List;

struct Link {
  Link *next;
  List *owner;
  int value;
};

struct List {
  Link *first = nullptr;
  virtual int weight(int value) const { return value; }
};

struct Squares : List {
  int weight(int value) const override { return value * value; }
};

int limits[] = {100, 20};

int total(const List &list) {
  int sum = 0;
  for (const Link *link = list.first; link != nullptr; link = link->next) {
    sum += list.weight(link->value);
  }
  if (sum > limits[1]) {
    throw sum;
  }
  return sum;
}

} // namespace

int main() {
  Squares list;
  Link last = {nullptr, &list, 3};
  Link first = {&last, &list, 4};
  list.first = &last;
  printf("%d ", total(list));
  list.first = &first;
  try {
    total(list);
  } catch (int sum) {
    printf("caught %d\n", sum);
  }
}
