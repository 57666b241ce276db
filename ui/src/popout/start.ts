import { mount } from "svelte";
import "../lib/base.css";
import Popout from "./Popout.svelte";

mount(Popout, { target: document.body });
