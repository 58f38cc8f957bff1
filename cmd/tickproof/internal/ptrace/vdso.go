//go:build linux && amd64

package ptrace

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A vdso is the layout of the kernel's library, which is the same in every process.
// Its offsets count from where it is mapped.
//
// What the tracer adds goes at the end of its last page. The loaded segment is made
// to reach that far, since some programs check that each symbol lies within it.
type vdso struct {
	size         uint64 // of its pages
	segmentSizes uint64 // where the segment's size in the file is, and then that in memory
	syscall      uint64 // where there is such an instruction
	clockGettime uint64
	symbols      [len(standIns)][]uint64 // where the values of each function's symbols are
}

// standIns are the functions that are replaced, by the names under which the routine knows them.
var standIns = [...]struct {
	name string
	call uint32
}{
	asClockGettime: {"clock_gettime", unix.SYS_CLOCK_GETTIME},
	asGettimeofday: {"gettimeofday", unix.SYS_GETTIMEOFDAY},
	asTime:         {"time", unix.SYS_TIME},
}

// An addition is what the tracer adds.
type addition struct {
	noTime  setting // zeros, which also serve as a timespec and a timeval
	forever timePair
	entries [len(standIns)][32]byte
}

func (v *vdso) added() uint64 { return v.size - uint64(unsafe.Sizeof(addition{})) }

// loadVDSO reads this process's own.
var loadVDSO = sync.OnceValues(func() (*vdso, error) {
	v, err := parseVDSO(findVDSO(os.Getpid()))
	if err != nil {
		return nil, fmt.Errorf("%w: the kernel's vDSO is not as expected, as under an emulator: %w", ErrUnavailable, err)
	}
	return v, nil
})

func parseVDSO(address uint64) (*vdso, error) {
	memory, err := os.Open("/proc/self/mem")
	if err != nil {
		return nil, err
	}
	defer func() { _ = memory.Close() }() // it was only read
	var header elf.Header64
	if _, err := memory.ReadAt(bytesOf(&header), int64(address)); err != nil {
		return nil, err
	}
	v := &vdso{size: (header.Shoff + uint64(header.Shnum)*uint64(header.Shentsize) + pageSize - 1) &^ (pageSize - 1)}
	image, err := io.ReadAll(io.NewSectionReader(memory, int64(address), int64(v.size)))
	if err != nil {
		return nil, err
	}
	file, err := elf.NewFile(bytes.NewReader(image))
	if err != nil {
		return nil, err
	}
	symbols, err := file.DynamicSymbols()
	if err != nil {
		return nil, err
	}
	for i, symbol := range symbols {
		for as, function := range standIns {
			if strings.TrimPrefix(symbol.Name, "__vdso_") != function.name {
				continue
			}
			entry := file.SectionByType(elf.SHT_DYNSYM).Offset + uint64(i+1)*elf.Sym64Size // the list leaves out the null symbol
			v.symbols[as] = append(v.symbols[as], entry+uint64(unsafe.Offsetof(elf.Sym64{}.Value)))
			if as == asClockGettime {
				v.clockGettime = symbol.Value
			}
		}
	}
	segment := slices.IndexFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_LOAD && p.Vaddr == 0 && p.Memsz <= v.added() })
	syscall := bytes.Index(image[v.clockGettime:], syscallInstruction)
	if segment < 0 || syscall < 0 || v.clockGettime == 0 {
		return nil, errors.New("it lacks room or clock_gettime")
	}
	v.segmentSizes = header.Phoff + uint64(segment)*uint64(header.Phentsize) + uint64(unsafe.Offsetof(elf.Prog64{}.Filesz))
	v.syscall = v.clockGettime + uint64(syscall)
	return v, nil
}

// findVDSO returns its address in a 64-bit process, or 0.
func findVDSO(id int) uint64 {
	const atSysinfoEhdr = 33
	for entry := range slices.Chunk([]byte(readProc(id, "auxv")), 16) {
		if len(entry) == 16 && binary.NativeEndian.Uint64(entry) == atSysinfoEhdr {
			return binary.NativeEndian.Uint64(entry[8:])
		}
	}
	return 0
}

// patchVDSO points the symbols at the routine on a page or, if its address is 0, at system calls.
func (th *thread) patchVDSO(pageAddress uint64) {
	v, _ := loadVDSO()
	base, m := th.process.vdso, th.machine()
	poke := func(offset uint64, data []byte) { _, _ = unix.PtracePokeData(th.tid, uintptr(base+offset), data) }
	a := addition{forever: timePair{seconds: 1 << 36}}
	for as, function := range standIns {
		if len(m.clocks) == 0 || as != asClockGettime && !m.has(realtime.suffers) {
			continue
		}
		code := makeCall(function.call)
		if pageAddress != 0 {
			code = jumpToRoutine(uint32(as), pageAddress+uint64(unsafe.Offsetof(page{}.routine)), base+v.clockGettime)
		}
		copy(a.entries[as][:], code)
		entry := v.added() + uint64(unsafe.Offsetof(a.entries)) + uint64(as*len(a.entries[as]))
		for _, symbol := range v.symbols[as] {
			poke(symbol, bytesOf(&entry))
		}
	}
	poke(v.added(), bytesOf(&a))
	poke(v.segmentSizes, bytesOf(&[2]uint64{v.size, v.size}))
}

// constants returns the addresses of two times that a call can be given in place of its own.
func (p *process) constants() (noTime, forever uint64) {
	v, _ := loadVDSO()
	base := p.vdso + v.added()
	return base + uint64(unsafe.Offsetof(addition{}.noTime)), base + uint64(unsafe.Offsetof(addition{}.forever))
}

// calledByKernelVDSO reports whether the present call is the kernel's own
// clock_gettime falling back on the system call, as it does for some clocksources.
// The routine has called it, and will add the faults.
func (th *thread) calledByKernelVDSO() bool {
	v, _ := loadVDSO()
	return th.regs.site()-th.process.vdso < v.added()
}
